apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: mirror}
spec:
  rewrite:
  - {from: docker.io/library, to: corp.example/hub, ifExists: true}

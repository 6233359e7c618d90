apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: mirror}
spec:
  allow: [corp.example]
  rewrite:
  - {from: docker.io/library, to: corp.example/hub, ifExists: false}
---
apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: pin}
spec: {pinDigest: true}

apiVersion: podwright.dev/v1
kind: PodDefaults
metadata: {name: logs}
spec:
  podConfig:
    spec:
      containers:
      - name: logs
        image: busybox:1
        command: [tail]
---
apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: mirror}
spec:
  allow: [corp.example]
  rewrite:
  - {from: docker.io/library, to: corp.example/hub, ifExists: false}

apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: corp-only}
spec:
  allow: [corp.example]

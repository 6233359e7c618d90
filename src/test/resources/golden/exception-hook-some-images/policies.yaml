apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: setup}
spec: {script: export READY=1}
---
apiVersion: podwright.dev/v1
kind: PolicyException
metadata: {name: granted}
spec:
  policies:
  - {kind: StartupHook, name: setup}
  reason: Migration
  images: [other.example]

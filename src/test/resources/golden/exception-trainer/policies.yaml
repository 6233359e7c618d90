apiVersion: podwright.dev/v1
kind: TrainerOverride
metadata: {name: nodes}
spec: {scope: AllNodes}
---
apiVersion: podwright.dev/v1
kind: PolicyException
metadata: {name: granted}
spec:
  policies:
  - {kind: TrainerOverride, name: nodes}
  reason: Migration

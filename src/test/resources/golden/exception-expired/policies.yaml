apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: corp-only}
spec:
  allow: [corp.example]
---
apiVersion: podwright.dev/v1
kind: PolicyException
metadata: {name: granted}
spec:
  policies:
  - {kind: ImagePolicy, name: corp-only}
  reason: Migration
  expiresAt: '2026-12-31T00:00:00Z'

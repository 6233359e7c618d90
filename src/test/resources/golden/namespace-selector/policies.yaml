apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: prod}
spec:
  allow: [corp.example]
  match:
    namespaceSelector:
      matchLabels: {tier: prod}
---
apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: dev}
spec:
  forbidTags: ['1']
  match:
    namespaceSelector:
      matchLabels: {tier: dev}

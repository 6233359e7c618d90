apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: strict}
spec:
  allow: [corp.example]
  deny: [corp.example/old]
  forbidTags: [latest]

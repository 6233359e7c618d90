apiVersion: podwright.dev/v1
kind: SourceBundle
metadata:
  creationTimestamp: "2027-01-02T12:14:00Z"
  generation: 1
  name: code
  namespace: research
  resourceVersion: "155"
  uid: 8ae56f02-a1e0-4851-a773-243427d83176
spec:
  claimName: data
  digest: sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
  source:
    url: https://code.test/bundle.zip
status:
  attempts: 1
  conditions:
  - lastTransitionTime: "2027-01-02T12:14:45Z"
    message: The staging pod is starting.
    reason: Staging
    status: "False"
    type: Ready
  message: The staging pod is starting.
  observedGeneration: 1
  observedRestage: ""
  phase: Staging
  pod: podwright-stage-8ae56f02a1e0-1

apiVersion: podwright.dev/v1
kind: SourceBundle
metadata:
  creationTimestamp: "2026-12-29T05:45:52Z"
  generation: 1
  name: code
  namespace: research
  resourceVersion: "123"
  uid: a208882c-8005-4134-a6e2-ad2d883cbd43
spec:
  claimName: data
  digest: sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
  source:
    url: https://code.test/bundle.zip
status:
  attempts: 1
  conditions:
  - lastTransitionTime: "2026-12-29T05:46:26Z"
    message: The staging pod is starting.
    reason: Staging
    status: "False"
    type: Ready
  message: The staging pod is starting.
  observedGeneration: 1
  observedRestage: ""
  phase: Staging
  pod: podwright-stage-a208882c8005-1

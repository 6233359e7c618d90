apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: base}
spec:
  script: echo base
  containers: [main]
---
apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: team}
spec:
  script: echo team
  replaces: [base]
  excludeContainers: [metrics]
---
apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: warm}
spec:
  script: echo warm
  priority: -1
  onFailure: Continue
  containers: [main]

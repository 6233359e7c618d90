stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  patch:
  - op: add
    path: /metadata/annotations
    value:
      podwright.dev/mutated-by: ImagePolicy/mirror
  - op: replace
    path: /spec/ephemeralContainers/0/image
    value: corp.example/hub/busybox:1
offline: the same
explanations:
- ImagePolicy/mirror applies - it matches, in mode Enforce, and changed the workload
- StartupHook/setup applies - it matches, in mode Enforce, and found nothing to change or refuse

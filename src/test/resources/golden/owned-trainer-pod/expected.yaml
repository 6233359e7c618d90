stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - TrainerOverride/nodes
  patch:
  - op: add
    path: /metadata/annotations
    value:
      podwright.dev/original-images: '{"node":{"submitted":"corp.example/base:1","admitted":"corp.example/mine:2"}}'
      podwright.dev/mutated-by: TrainerOverride/nodes
  - op: replace
    path: /spec/containers/0/image
    value: corp.example/mine:2
offline: the same
explanations:
- TrainerOverride/nodes applies - it matches, in mode Enforce, and changed the workload

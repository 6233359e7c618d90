stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'AUDIT TrainerOverride/nodes: spec.containers[0].image: "corp.example/base:1" would be replaced by the trainer''s image "corp.example/mine:2".'
  changedBy: []
  patch: []
offline: the same
explanations:
- TrainerOverride/nodes applies - it matches, in mode Audit, and recorded a finding

stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'EXCEPTED (PolicyException/granted) TrainerOverride/nodes: spec.containers[0].image: "corp.example/base:1" would be replaced by the trainer''s image "corp.example/mine:2". Excepted by PolicyException/granted: "Migration".'
  changedBy: []
  patch: []
offline: the same
explanations:
- PolicyException/granted applies - it lifts TrainerOverride/nodes
- TrainerOverride/nodes applies - it matches, in mode Enforce, and was lifted by PolicyException/granted

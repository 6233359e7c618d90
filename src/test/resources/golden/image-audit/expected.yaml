stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'AUDIT ImagePolicy/mirror: spec.containers[0].image: "python:3.12" would be rewritten to corp.example/hub/python:3.12.'
  - 'AUDIT ImagePolicy/mirror: spec.containers[1].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  changedBy: []
  patch: []
offline: the same
explanations:
- ImagePolicy/mirror applies - it matches, in mode Audit, and recorded a finding

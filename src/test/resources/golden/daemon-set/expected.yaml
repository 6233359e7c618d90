stages: VALIDATE
webhooks:
  allowed: true
  messages:
  - 'WARN ImagePolicy/corp-only: spec.template.spec.containers[0].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  changedBy: []
  patch: []
offline: the same
explanations:
- ImagePolicy/corp-only applies to spec.template - it matches, in mode Warn, and warned

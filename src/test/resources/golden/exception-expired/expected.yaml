stages: MUTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/corp-only: spec.containers[0].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one. PolicyException/granted expired at 2026-12-31T00:00:00Z.'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/corp-only applies - it matches, in mode Enforce, and denied it
- PolicyException/granted does not apply - it expired at 2026-12-31T00:00:00Z

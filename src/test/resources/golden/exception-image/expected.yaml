stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'EXCEPTED (PolicyException/granted) ImagePolicy/corp-only: spec.containers[0].image: "other.example/app:1" is not from an allowed source. Excepted by PolicyException/granted: "Migration".'
  changedBy: []
  patch: []
offline: the same
explanations:
- ImagePolicy/corp-only applies - it matches, in mode Enforce, and was lifted by PolicyException/granted
- PolicyException/granted applies - it lifts ImagePolicy/corp-only

stages: MUTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/corp-only: spec.containers[1].image: "other.example/tool:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  - 'EXCEPTED (PolicyException/granted) ImagePolicy/corp-only: spec.containers[0].image: "other.example/app:1" is not from an allowed source. Excepted by PolicyException/granted: "Migration".'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/corp-only applies - it matches, in mode Enforce, and denied it and was lifted by PolicyException/granted
- PolicyException/granted applies - it lifts ImagePolicy/corp-only

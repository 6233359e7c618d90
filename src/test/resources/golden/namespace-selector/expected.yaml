stages: MUTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/prod: spec.containers[0].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/dev does not apply - the labels of namespace "research" do not meet match.namespaceSelector
- ImagePolicy/prod applies - it matches, in mode Enforce, and denied it

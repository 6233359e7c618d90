stages: MUTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/strict: spec.containers[0].image: "corp.example/old/app:1" is denied by the rule "corp.example/old". Use another image.'
  - 'DENY ImagePolicy/strict: spec.containers[1].image: "corp.example/app" has no tag, which means the forbidden tag "latest". Name a fixed version, or a digest alone.'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/strict applies - it matches, in mode Enforce, and denied it

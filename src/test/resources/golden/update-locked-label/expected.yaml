stages: MUTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY PodDefaults/team: metadata.labels.team: "speech" is not allowed, as this field is locked to "vision". Remove it, or set it to the platform''s value.'
  changedBy: []
offline: the same
explanations:
- PodDefaults/team applies - it matches, in mode Enforce, and denied it

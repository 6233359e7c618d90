stages: MUTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY PodDefaults/team: metadata.labels.team: "speech" is not allowed, as this field is locked to "vision". Remove it, or set it to the platform''s value.'
  - 'DENY PodDefaults/team: spec.containers[0].env[HF_HOME]: "HF_HOME" has another value, and is locked to "/cache". Remove it, or set it to the platform''s value.'
  changedBy: []
offline: the same
explanations:
- PodDefaults/team applies - it matches, in mode Enforce, and denied it

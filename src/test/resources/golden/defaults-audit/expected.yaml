stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'AUDIT PodDefaults/team: spec.containers[0].env[HF_HOME]: "{\"name\":\"HF_HOME\",\"value\":\"/cache\"}" would be set.'
  - 'AUDIT PodDefaults/team: metadata.labels.team: "speech" is not allowed, as this field is locked to "vision". Remove it, or set it to the platform''s value.'
  changedBy: []
  patch: []
offline: the same
explanations:
- PodDefaults/team applies - it matches, in mode Audit, and recorded a finding

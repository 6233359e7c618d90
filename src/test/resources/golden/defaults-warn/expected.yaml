stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'WARN PodDefaults/team: spec.containers[0].env[HF_HOME]: "{\"name\":\"HF_HOME\",\"value\":\"/cache\"}" would be set.'
  - 'WARN PodDefaults/team: metadata.labels.team: "speech" is not allowed, as this field is locked to "vision". Remove it, or set it to the platform''s value.'
  changedBy: []
  patch: []
offline: the same
explanations:
- PodDefaults/team applies - it matches, in mode Warn, and warned

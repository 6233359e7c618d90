stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'EXCEPTED (PolicyException/granted) PodDefaults/team: metadata.labels.team: "speech" is not allowed, as this field is locked to "vision". Excepted by PolicyException/granted: "Migration".'
  - 'EXCEPTED (PolicyException/granted) PodDefaults/team: spec.containers[0].env[HF_HOME]: "HF_HOME" has another value, and is locked to "/cache". Excepted by PolicyException/granted: "Migration".'
  changedBy: []
  patch: []
offline: the same
explanations:
- PolicyException/granted applies - it lifts PodDefaults/team
- PodDefaults/team applies - it matches, in mode Enforce, and was lifted by PolicyException/granted

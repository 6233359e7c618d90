stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'EXCEPTED (PolicyException/granted) StartupHook/setup: spec.containers[0]: "main" would run this hook before its command. Excepted by PolicyException/granted: "Migration".'
  changedBy: []
  patch: []
offline: the same
explanations:
- PolicyException/granted applies - it lifts StartupHook/setup
- StartupHook/setup applies - it matches, in mode Enforce, and was lifted by PolicyException/granted

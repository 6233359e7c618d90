stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages:
  - 'WARN StartupHook/setup: spec.containers[0]: "main" would run this hook before its command.'
  changedBy: []
  patch: []
offline: the same
explanations:
- StartupHook/setup applies - it matches, in mode Warn, and warned

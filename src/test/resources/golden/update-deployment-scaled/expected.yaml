stages: VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy: []
  patch: []
offline: the same
explanations: []

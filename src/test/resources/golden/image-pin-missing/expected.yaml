stages: MUTATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/pin: spec.containers[0].image: "corp.example/app:1" cannot be pinned to a digest: the registry does not have it. Check the image''s name, its tag and the pod''s imagePullSecrets, or add the digest yourself (@sha256:...).'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/pin applies - it matches, in mode Enforce, and denied it

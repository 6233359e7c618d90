stages: VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY PodDefaults/team: spec.template.metadata.labels.team: "speech" is not allowed, as this field is locked to "vision". Remove it, or set it to the platform''s value.'
  - 'DENY ImagePolicy/corp-only: spec.template.spec.containers[0].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  changedBy:
  - PodDefaults/team
offline: the same
explanations:
- ImagePolicy/corp-only applies to spec.template - it matches, in mode Enforce, and denied it
- PodDefaults/team applies to spec.template - it matches, in mode Enforce, and changed the workload and denied it

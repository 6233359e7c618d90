stages: ANNOTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/corp-only: spec.tasks[1].template.spec.containers[0].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/corp-only applies to spec.tasks[0].template - it matches, in mode Enforce, and found nothing to change or refuse
- ImagePolicy/corp-only applies to spec.tasks[1].template - it matches, in mode Enforce, and denied it

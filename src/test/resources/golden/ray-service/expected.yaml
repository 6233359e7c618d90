stages: ANNOTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/corp-only: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  - 'DENY ImagePolicy/corp-only: spec.rayClusterConfig.autoscalerOptions.image: "other.example/autoscaler:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  - 'DENY ImagePolicy/corp-only: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/corp-only applies to spec.rayClusterConfig.headGroupSpec.template - it matches, in mode Enforce, and denied it
- ImagePolicy/corp-only applies to spec.rayClusterConfig.workerGroupSpecs[0].template - it matches, in mode Enforce, and denied it

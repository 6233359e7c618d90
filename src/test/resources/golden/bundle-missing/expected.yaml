stages: MUTATE
webhooks:
  allowed: false
  messages:
  - 'DENY Podwright: metadata.annotations.podwright.dev/source-bundle: "absent" is not the name of a SourceBundle in namespace "research". Stage it first with `podwright bundle push`, or see `kubectl get sourcebundles`.'
  changedBy: []
offline: the same
explanations:
- ImagePolicy/corp-only applies to spec.template - it matches, in mode Enforce, and found nothing to change or refuse

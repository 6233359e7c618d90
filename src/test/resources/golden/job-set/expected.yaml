stages: ANNOTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - TrainerOverride/nodes
  patch: []
offline:
  patch:
  - op: replace
    path: /spec/replicatedJobs/0/template/spec/template/spec/containers/0/image
    value: corp.example/mine:2
  - op: add
    path: /spec/replicatedJobs/0/template/spec/template/metadata
    value:
      annotations:
        podwright.dev/original-images: '{"node":{"submitted":"corp.example/base:1","admitted":"corp.example/mine:2"}}'
        podwright.dev/mutated-by: TrainerOverride/nodes
explanations:
- ImagePolicy/corp-only applies to spec.replicatedJobs[0].template.spec.template - it matches, in mode Enforce, and found nothing to change or refuse
- TrainerOverride/nodes applies to spec.replicatedJobs[0].template.spec.template - it matches, in mode Enforce, and changed the workload
- ImagePolicy/corp-only applies to spec.replicatedJobs[1].template.spec.template - it matches, in mode Enforce, and found nothing to change or refuse
- TrainerOverride/nodes applies to spec.replicatedJobs[1].template.spec.template - it matches, in mode Enforce, and found nothing to change or refuse

stages: ANNOTATE, VALIDATE
webhooks:
  allowed: false
  messages:
  - 'DENY ImagePolicy/corp-only: spec.trainer.image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  changedBy:
  - TrainerOverride/nodes
offline:
  messages:
  - 'DENY ImagePolicy/corp-only: spec.trainer.image: "other.example/app:1" is not from an allowed source. Use an image under corp.example, or ask your platform team to mirror this one.'
  - 'NOT_CHECKED Podwright: spec.runtimeRef: "mpi" holds this TrainJob''s pod templates, so only the webhook can give the pods their hooks, defaults, source bundle and other images.'
  nodes:
  - spec:
      containers:
      - name: node
        image: other.example/app:1
        command:
        - sshd
    metadata:
      annotations:
        podwright.dev/original-images: '{"node":{"submitted":"corp.example/base:1","admitted":"other.example/app:1"}}'
        podwright.dev/mutated-by: TrainerOverride/nodes
  - spec:
      containers:
      - name: node
        image: other.example/app:1
        command:
        - mpirun
explanations:
- ImagePolicy/corp-only applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[0].template.spec.template - it matches, in mode Enforce, and denied it
- TrainerOverride/nodes applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[0].template.spec.template - it matches, in mode Enforce, and changed the workload
- ImagePolicy/corp-only applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[1].template.spec.template - it matches, in mode Enforce, and denied it
- TrainerOverride/nodes applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[1].template.spec.template - it matches, in mode Enforce, and found nothing to change or refuse

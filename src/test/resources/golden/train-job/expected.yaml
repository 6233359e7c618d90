stages: ANNOTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  - TrainerOverride/nodes
  patch: []
offline:
  messages:
  - 'NOT_CHECKED Podwright: spec.runtimeRef: "mpi" holds this TrainJob''s pod templates, so only the webhook can give the pods their hooks, defaults, source bundle and other images.'
  admitted:
    apiVersion: trainer.kubeflow.org/v1alpha1
    kind: TrainJob
    metadata:
      name: train
      annotations:
        podwright.dev/original-images: '{"trainer":{"submitted":"python:3.12","admitted":"corp.example/hub/python:3.12"}}'
    spec:
      runtimeRef:
        kind: TrainingRuntime
        name: mpi
      trainer:
        image: corp.example/hub/python:3.12
  nodes:
  - spec:
      containers:
      - name: node
        image: corp.example/hub/python:3.12
        command:
        - sshd
    metadata:
      annotations:
        podwright.dev/original-images: '{"node":{"submitted":"corp.example/base:1","admitted":"corp.example/hub/python:3.12"}}'
        podwright.dev/mutated-by: ImagePolicy/mirror,TrainerOverride/nodes
  - spec:
      containers:
      - name: node
        image: corp.example/hub/python:3.12
        command:
        - mpirun
    metadata:
      annotations:
        podwright.dev/original-images: '{"node":{"submitted":"python:3.12","admitted":"corp.example/hub/python:3.12"}}'
        podwright.dev/mutated-by: ImagePolicy/mirror
explanations:
- ImagePolicy/mirror applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[0].template.spec.template - it matches, in mode Enforce, and changed the workload
- TrainerOverride/nodes applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[0].template.spec.template - it matches, in mode Enforce, and changed the workload
- ImagePolicy/mirror applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[1].template.spec.template - it matches, in mode Enforce, and changed the workload
- TrainerOverride/nodes applies to spec.runtimeRef[mpi].spec.template.spec.replicatedJobs[1].template.spec.template - it matches, in mode Enforce, and found nothing to change or refuse

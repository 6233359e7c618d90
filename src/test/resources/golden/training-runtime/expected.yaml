stages: ANNOTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  patch: []
offline:
  admitted:
    apiVersion: trainer.kubeflow.org/v1alpha1
    kind: TrainingRuntime
    metadata:
      name: mpi
    spec:
      mlPolicy:
        numNodes: 1
        mpi: {}
      template:
        spec:
          replicatedJobs:
          - name: node
            template:
              spec:
                template:
                  spec:
                    containers:
                    - name: node
                      image: corp.example/hub/python:3.12
                      command:
                      - sshd
                  metadata:
                    annotations:
                      podwright.dev/original-images: '{"node":{"submitted":"python:3.12","admitted":"corp.example/hub/python:3.12"}}'
                      podwright.dev/mutated-by: ImagePolicy/mirror
          - name: launcher
            template:
              metadata:
                labels:
                  trainer.kubeflow.org/trainjob-ancestor-step: trainer
              spec:
                template:
                  spec:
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
- ImagePolicy/mirror applies to spec.template.spec.replicatedJobs[0].template.spec.template - it matches, in mode Enforce, and changed the workload
- ImagePolicy/mirror applies to spec.template.spec.replicatedJobs[1].template.spec.template - it matches, in mode Enforce, and changed the workload

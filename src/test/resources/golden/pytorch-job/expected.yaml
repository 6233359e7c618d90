stages: ANNOTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  - PodDefaults/team
  patch: []
offline:
  admitted:
    apiVersion: kubeflow.org/v1
    kind: PyTorchJob
    metadata:
      name: torch
    spec:
      pytorchReplicaSpecs:
        Master:
          template:
            spec:
              containers:
              - name: main
                image: corp.example/hub/python:3.12
                command:
                - run
                env:
                - name: HF_HOME
                  value: /cache
            metadata:
              labels:
                team: vision
              annotations:
                podwright.dev/defaults: '{"metadata":{"labels":{"team":"vision"}},"spec":{"containers":[{"name":"main","env":[{"name":"HF_HOME","value":"/cache"}]}]}}'
                podwright.dev/original-images: '{"main":{"submitted":"python:3.12","admitted":"corp.example/hub/python:3.12"}}'
                podwright.dev/mutated-by: ImagePolicy/mirror,PodDefaults/team
        Worker:
          template:
            spec:
              containers:
              - name: main
                image: corp.example/app:1
                command:
                - run
                env:
                - name: HF_HOME
                  value: /cache
            metadata:
              labels:
                team: vision
              annotations:
                podwright.dev/defaults: '{"metadata":{"labels":{"team":"vision"}},"spec":{"containers":[{"name":"main","env":[{"name":"HF_HOME","value":"/cache"}]}]}}'
                podwright.dev/mutated-by: PodDefaults/team
explanations:
- ImagePolicy/mirror applies to spec.pytorchReplicaSpecs.Master.template - it matches, in mode Enforce, and changed the workload
- PodDefaults/team applies to spec.pytorchReplicaSpecs.Master.template - it matches, in mode Enforce, and changed the workload
- ImagePolicy/mirror applies to spec.pytorchReplicaSpecs.Worker.template - it matches, in mode Enforce, and found nothing to change or refuse
- PodDefaults/team applies to spec.pytorchReplicaSpecs.Worker.template - it matches, in mode Enforce, and changed the workload

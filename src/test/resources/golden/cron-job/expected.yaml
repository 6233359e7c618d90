stages: VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  - PodDefaults/team
  patch: []
offline:
  admitted:
    apiVersion: batch/v1
    kind: CronJob
    metadata:
      name: w
    spec:
      schedule: '@daily'
      jobTemplate:
        spec:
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
explanations:
- ImagePolicy/mirror applies to spec.jobTemplate.spec.template - it matches, in mode Enforce, and changed the workload
- PodDefaults/team applies to spec.jobTemplate.spec.template - it matches, in mode Enforce, and changed the workload

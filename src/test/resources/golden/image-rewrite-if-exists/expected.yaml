stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  admitted:
    apiVersion: v1
    kind: Pod
    metadata:
      name: p
      annotations:
        podwright.dev/original-images: '{"main":{"submitted":"python:3.12","admitted":"corp.example/hub/python:3.12"}}'
        podwright.dev/mutated-by: ImagePolicy/mirror
    spec:
      containers:
      - name: main
        image: corp.example/hub/python:3.12
        command:
        - run
      - name: cache
        image: redis:7
        command:
        - run
offline: the same
explanations:
- ImagePolicy/mirror applies - it matches, in mode Enforce, and changed the workload

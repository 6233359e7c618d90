stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  - ImagePolicy/pin
  admitted:
    apiVersion: v1
    kind: Pod
    metadata:
      name: p
      annotations:
        podwright.dev/original-images: '{"main":{"submitted":"python:3.12","admitted":"corp.example/hub/python:3.12@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}'
        podwright.dev/mutated-by: ImagePolicy/mirror,ImagePolicy/pin
    spec:
      containers:
      - name: main
        image: corp.example/hub/python:3.12@sha256:1111111111111111111111111111111111111111111111111111111111111111
        command:
        - run
offline: the same
explanations:
- ImagePolicy/mirror applies - it matches, in mode Enforce, and changed the workload
- ImagePolicy/pin applies - it matches, in mode Enforce, and changed the workload

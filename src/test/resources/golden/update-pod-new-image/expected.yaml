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
        podwright.dev/original-images: '{"main":{"submitted":"python:3.13","admitted":"corp.example/hub/python:3.13"},"prepare":{"submitted":"busybox:1","admitted":"corp.example/hub/busybox:1"}}'
        podwright.dev/mutated-by: ImagePolicy/mirror
    spec:
      containers:
      - name: main
        image: corp.example/hub/python:3.13
        command:
        - run
      initContainers:
      - name: prepare
        image: corp.example/hub/busybox:1
        command:
        - run
offline: the same
explanations:
- ImagePolicy/mirror applies - it matches, in mode Enforce, and changed the workload

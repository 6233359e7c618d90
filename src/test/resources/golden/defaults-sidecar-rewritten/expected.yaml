stages: MUTATE, VALIDATE
webhooks:
  allowed: true
  messages: []
  changedBy:
  - ImagePolicy/mirror
  - PodDefaults/logs
  admitted:
    apiVersion: v1
    kind: Pod
    metadata:
      name: p
      annotations:
        podwright.dev/defaults: '{"spec":{"containers":[{"name":"logs","image":"busybox:1","command":["tail"]}]}}'
        podwright.dev/mutated-by: ImagePolicy/mirror,PodDefaults/logs
    spec:
      containers:
      - name: main
        image: corp.example/app:1
        command:
        - run
      - name: logs
        image: corp.example/hub/busybox:1
        command:
        - tail
offline: the same
explanations:
- PodDefaults/logs applies - it matches, in mode Enforce, and changed the workload
- ImagePolicy/mirror applies - it matches, in mode Enforce, and changed the workload

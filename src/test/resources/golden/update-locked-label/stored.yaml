apiVersion: v1
kind: Pod
metadata:
  name: p
  labels: {team: vision}
  annotations: {podwright.dev/defaults: '{"metadata":{"labels":{"team":"vision"}},"spec":{"containers":[{"name":"main","env":[{"name":"HF_HOME","value":"/cache"}]}]}}',
    podwright.dev/mutated-by: PodDefaults/team}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]
    env:
    - {name: HF_HOME, value: /cache}

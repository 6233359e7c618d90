# An exception lifts the locks of a PodDefaults.
apiVersion: v1
kind: Pod
metadata:
  name: p
  labels: {team: speech}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]
    env:
    - {name: HF_HOME, value: /tmp}

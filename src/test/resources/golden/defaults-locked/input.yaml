# A locked label and a locked variable may not be set to something else.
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

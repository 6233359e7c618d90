# In mode Warn a lock refuses nothing and no default is added.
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

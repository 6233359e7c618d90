apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]
  - name: old
    image: other.example/old:1
    command: [run]

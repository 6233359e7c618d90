# In mode Warn an ImagePolicy neither rewrites nor refuses.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: python:3.12
    command: [run]
  - name: side
    image: other.example/app:1
    command: [run]

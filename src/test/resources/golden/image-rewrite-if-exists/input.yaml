# Only the image that the mirror has is moved.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: python:3.12
    command: [run]
  - name: cache
    image: redis:7
    command: [run]

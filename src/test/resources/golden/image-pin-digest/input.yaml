# The digest is that of the rewritten image.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: python:3.12
    command: [run]

# Regular and init containers move to the mirror, and the originals are recorded.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: python:3.12
    command: [run]
  initContainers:
  - name: prepare
    image: busybox:1
    command: [run]

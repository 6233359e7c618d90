apiVersion: v1
kind: Pod
metadata:
  name: p
  annotations: {podwright.dev/original-images: '{"main":{"submitted":"python:3.12","admitted":"corp.example/hub/python:3.12"},"prepare":{"submitted":"busybox:1","admitted":"corp.example/hub/busybox:1"}}',
    podwright.dev/mutated-by: ImagePolicy/mirror}
spec:
  containers:
  - name: main
    image: corp.example/hub/python:3.12
    command: [run]
  initContainers:
  - name: prepare
    image: corp.example/hub/busybox:1
    command: [run]

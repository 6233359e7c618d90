# A pod runs a file of a staged bundle.
apiVersion: v1
kind: Pod
metadata:
  name: p
  annotations: {podwright.dev/source-bundle: code, podwright.dev/entrypoint: train.py}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]

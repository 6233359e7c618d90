apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: research
  annotations:
    podwright.dev/source-bundle: sha256:94e5cf35a2e3a38a7f2a2029c753c3d8d8879b800fc255c226a9a6166364381d
    podwright.dev/source-claim: data
    podwright.dev/entrypoint: run
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: python:3.12
        args: [--epochs, "3"]

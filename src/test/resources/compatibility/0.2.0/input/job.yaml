apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: research
  annotations:
    podwright.dev/source-bundle: DIGEST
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

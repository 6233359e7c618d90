# Defaults, a rewrite, a pin, a bundle and a hook on one Job.
apiVersion: batch/v1
kind: Job
metadata:
  name: w
  annotations: {podwright.dev/source-bundle: code}
spec:
  template:
    spec:
      containers:
      - {name: main, image: 'python:3.12'}

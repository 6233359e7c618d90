# Applying a Job's manifest again gives the template that is stored.
apiVersion: batch/v1
kind: Job
metadata: {name: w}
spec:
  template:
    spec:
      containers:
      - name: main
        image: python:3.12
        command: [run]

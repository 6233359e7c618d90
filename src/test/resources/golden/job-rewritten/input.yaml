# A Job's template is mutated when it is created.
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

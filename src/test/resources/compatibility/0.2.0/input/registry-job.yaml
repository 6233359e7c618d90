apiVersion: batch/v1
kind: Job
metadata: {name: tune, namespace: team-a}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: python:3.12
        args: [--epochs, "3"]
        resources: {limits: {nvidia.com/gpu: 1}}

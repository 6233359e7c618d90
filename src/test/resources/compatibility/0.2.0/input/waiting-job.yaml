apiVersion: batch/v1
kind: Job
metadata: {name: queued, namespace: research}
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "python:3.12", command: [python3]}]

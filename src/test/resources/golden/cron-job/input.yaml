# A CronJob is judged as its pods would be, and only changed offline.
apiVersion: batch/v1
kind: CronJob
metadata: {name: w}
spec:
  schedule: '@daily'
  jobTemplate:
    spec:
      template:
        spec:
          containers:
          - name: main
            image: python:3.12
            command: [run]

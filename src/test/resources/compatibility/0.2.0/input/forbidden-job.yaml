apiVersion: batch/v1
kind: Job
metadata: {name: forbidden, namespace: research}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "quay.test/acme/tool:1", command: [tool]}]

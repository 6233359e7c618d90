# A bundle that does not exist is refused.
apiVersion: batch/v1
kind: Job
metadata:
  name: w
  annotations: {podwright.dev/source-bundle: absent}
spec:
  template:
    spec:
      containers:
      - name: main
        image: corp.example/app:1
        command: [run]

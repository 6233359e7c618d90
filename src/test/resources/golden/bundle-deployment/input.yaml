# The webhook only passes a Deployment's request down to its template.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w
  annotations: {podwright.dev/source-bundle: code}
spec:
  template:
    spec:
      containers:
      - name: main
        image: python:3.12
        command: [run]

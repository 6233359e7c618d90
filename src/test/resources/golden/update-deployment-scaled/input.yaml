# A Deployment that predates the policy can still be scaled.
apiVersion: apps/v1
kind: Deployment
metadata: {name: w}
spec:
  template:
    spec:
      containers:
      - name: main
        image: other.example/app:1
        command: [run]
  replicas: 3

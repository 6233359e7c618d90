# A change to a Deployment's template is judged.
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

# A ReplicationController with a forbidden image is refused.
apiVersion: v1
kind: ReplicationController
metadata: {name: w}
spec:
  template:
    spec:
      containers:
      - name: main
        image: other.example/app:1
        command: [run]

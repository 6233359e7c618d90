# A StatefulSet's template breaks a lock and an ImagePolicy, and both are listed.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: w}
spec:
  template:
    metadata:
      labels: {team: speech}
    spec:
      containers:
      - name: main
        image: other.example/app:1
        command: [run]

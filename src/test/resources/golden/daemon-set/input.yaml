# A DaemonSet is warned of its image.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: w}
spec:
  template:
    spec:
      containers:
      - name: main
        image: other.example/app:1
        command: [run]

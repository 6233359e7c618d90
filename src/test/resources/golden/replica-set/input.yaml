# A ReplicaSet is left as it is, and offline gets a curated digest.
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: w}
spec:
  template:
    spec:
      containers:
      - name: main
        image: corp.example/app:1
        command: [run]

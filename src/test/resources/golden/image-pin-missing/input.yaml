# A tag that the registry lacks cannot be pinned.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]

# Of two policies, only the one that selects the namespace's labels applies.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: other.example/app:1
    command: [run]

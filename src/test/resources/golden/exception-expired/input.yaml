# An expired exception lifts nothing.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: other.example/app:1
    command: [run]

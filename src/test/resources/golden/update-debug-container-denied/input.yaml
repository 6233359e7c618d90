# A debug container with a forbidden image is refused.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]
  ephemeralContainers:
  - name: debug
    image: other.example/app:1
    command: [run]

# A debug container is rewritten, and gets no hook.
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
    image: busybox:1
    command: [run]

# Hooks run by priority, one replaces another, and an excluded container is left alone.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]
  - name: metrics
    image: corp.example/app:1
    command: [run]

# A container without a command is wrapped around its image's entrypoint.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - {name: main, image: 'corp.example/app:1'}

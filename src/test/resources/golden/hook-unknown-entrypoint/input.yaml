# A hook refuses a container whose command cannot be found out.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - {name: main, image: 'corp.example/app:1'}

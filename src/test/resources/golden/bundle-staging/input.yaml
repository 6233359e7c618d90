# The webhook gates a pod whose bundle is not staged yet, and the offline stage does not.
apiVersion: v1
kind: Pod
metadata:
  name: p
  annotations: {podwright.dev/source-bundle: code}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]

# A deny entry outranks allow, and an image without a tag counts as latest.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: corp.example/old/app:1
    command: [run]
  - name: untagged
    image: corp.example/app
    command: [run]
  - name: fine
    image: corp.example/app:1
    command: [run]

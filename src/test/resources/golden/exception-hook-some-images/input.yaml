# A hook is lifted for one image, and still wraps the other.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]
  - name: vendor
    image: other.example/app:1
    command: [run]

# A running pod's new image is judged, and its unchanged one is not.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: other.example/app:1
    command: [run]
  - name: old
    image: other.example/old:1
    command: [run]

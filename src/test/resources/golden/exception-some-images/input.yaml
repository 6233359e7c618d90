# An exception with images lifts the policy for those alone.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: other.example/app:1
    command: [run]
  - name: tool
    image: other.example/tool:1
    command: [run]

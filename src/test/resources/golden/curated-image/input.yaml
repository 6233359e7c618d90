# A CuratedImage outranks a policy that pins, and ends pulling on every start.
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]
    imagePullPolicy: Always

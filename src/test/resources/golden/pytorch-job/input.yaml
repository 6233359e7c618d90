# Each of a PyTorchJob's replica types is reviewed.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: torch}
spec:
  pytorchReplicaSpecs:
    Master:
      template:
        spec:
          containers:
          - name: main
            image: python:3.12
            command: [run]
    Worker:
      template:
        spec:
          containers:
          - name: main
            image: corp.example/app:1
            command: [run]

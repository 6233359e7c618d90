# Only the MPIJob's worker has a forbidden image.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {name: mpi}
spec:
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          containers:
          - name: main
            image: corp.example/app:1
            command: [run]
    Worker:
      template:
        spec:
          containers:
          - name: main
            image: other.example/app:1
            command: [run]

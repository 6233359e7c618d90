# The head and each worker group are judged.
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ray}
spec:
  headGroupSpec:
    template:
      spec:
        containers:
        - {name: head, image: 'other.example/app:1'}
  workerGroupSpecs:
  - groupName: g
    replicas: 1
    template:
      spec:
        containers:
        - {name: worker, image: 'other.example/app:1'}

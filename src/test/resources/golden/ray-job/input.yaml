# A RayJob asks for a bundle.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ray
  annotations: {podwright.dev/source-bundle: code}
spec:
  entrypoint: python train.py
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          containers:
          - {name: head, image: 'corp.example/app:1'}
    workerGroupSpecs:
    - groupName: g
      replicas: 1
      template:
        spec:
          containers:
          - {name: worker, image: 'corp.example/app:1'}

# The head, its autoscaler and each worker group are judged.
apiVersion: ray.io/v1
kind: RayService
metadata: {name: serve}
spec:
  rayClusterConfig:
    autoscalerOptions: {image: 'other.example/autoscaler:1'}
    headGroupSpec:
      template: {spec: {containers: [{name: head, image: 'other.example/app:1'}]}}
    workerGroupSpecs:
    - groupName: g
      template: {spec: {containers: [{name: worker, image: 'other.example/app:1'}]}}

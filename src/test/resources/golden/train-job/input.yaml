# A TrainJob is judged by the pods that its runtime would give it.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: train}
spec:
  runtimeRef: {kind: TrainingRuntime, name: mpi}
  trainer: {image: 'python:3.12'}

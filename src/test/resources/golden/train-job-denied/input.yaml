# A TrainJob's forbidden image is refused under the TrainJob's own field.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: train}
spec:
  runtimeRef: {kind: TrainingRuntime, name: mpi}
  trainer: {image: 'other.example/app:1'}

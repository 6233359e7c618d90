# Gives a TrainJob's spec.trainer.image to its MPI workers too. That image must then contain sshd.
apiVersion: podwright.dev/v1
kind: TrainerOverride
metadata:
  name: trainer-image
spec:
  scope: MPI

apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: mpi}
spec:
  mlPolicy:
    numNodes: 1
    mpi: {}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          spec:
            template:
              spec:
                containers:
                - name: node
                  image: corp.example/base:1
                  command: [sshd]
      - name: launcher
        template:
          metadata:
            labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
          spec:
            template:
              spec:
                containers:
                - name: node
                  image: corp.example/base:1
                  command: [mpirun]
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: train, uid: trainjob-1}
spec:
  runtimeRef: {kind: TrainingRuntime, name: mpi}
  trainer: {image: 'corp.example/mine:2'}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: train
  uid: jobset-1
  ownerReferences:
  - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, name: train, uid: trainjob-1, controller: true}
spec:
  replicatedJobs:
  - name: node
    template:
      spec:
        template:
          spec:
            containers:
            - name: node
              image: corp.example/base:1
              command: [sshd]
  - name: launcher
    template:
      metadata:
        labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      spec:
        template:
          spec:
            containers:
            - name: node
              image: corp.example/mine:2
              command: [mpirun]

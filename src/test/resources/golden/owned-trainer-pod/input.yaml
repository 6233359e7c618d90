# A worker gets the TrainJob's image, found by way of its JobSet.
apiVersion: v1
kind: Pod
metadata:
  name: p
  labels: {jobset.sigs.k8s.io/jobset-name: train, jobset.sigs.k8s.io/jobset-uid: jobset-1, jobset.sigs.k8s.io/replicatedjob-name: node}
  ownerReferences:
  - {apiVersion: batch/v1, kind: Job, name: train-node-0, uid: job-1, controller: true}
spec:
  containers:
  - name: node
    image: corp.example/base:1
    command: [sshd]

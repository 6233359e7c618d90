# The leader's template and the workers' are judged.
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata: {name: serve}
spec:
  leaderWorkerTemplate:
    size: 2
    leaderTemplate: {spec: {containers: [{name: leader, image: 'other.example/app:1'}]}}
    workerTemplate: {spec: {containers: [{name: worker, image: 'other.example/app:1'}]}}

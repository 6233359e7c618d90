# Each task is judged.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: train}
spec:
  tasks:
  - {name: a, template: {spec: {containers: [{name: main, image: 'corp.example/app:1'}]}}}
  - {name: b, template: {spec: {containers: [{name: main, image: 'other.example/app:1'}]}}}

apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: torch
  uid: torch-1
  annotations: {podwright.dev/source-bundle: code}
spec:
  pytorchReplicaSpecs:
    Master:
      template:
        spec:
          containers:
          - name: main
            image: python:3.12
            command: [run]
    Worker:
      template:
        spec:
          containers:
          - name: main
            image: corp.example/app:1
            command: [run]
---
apiVersion: podwright.dev/v1
kind: SourceBundle
metadata: {name: code}
spec:
  digest: sha256:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  claimName: data
  source: {oci: 'corp.example/code@sha256:eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee'}
status: {phase: Ready}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]

# A pod gets the bundle that its PyTorchJob asks for.
apiVersion: v1
kind: Pod
metadata:
  name: p
  ownerReferences:
  - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: torch, uid: torch-1, controller: true}
spec:
  containers:
  - name: main
    image: corp.example/app:1
    command: [run]

# PyTorch's data loaders pass batches through /dev/shm, which is only 64 MB by default. This makes
# it larger. What is written there counts against the container's memory limit.
apiVersion: podwright.dev/v1
kind: PodDefaults
metadata:
  name: shared-memory
spec:
  podConfig:
    spec:
      volumes:
      - name: shared-memory
        emptyDir: {medium: Memory, sizeLimit: 16Gi}
      containers:
      - name: "*"
        volumeMounts:
        - {name: shared-memory, mountPath: /dev/shm}

# Makes NCCL log its warnings, and use the pod's own network interface.
# Researchers may change the log level, but not the interface.
apiVersion: podwright.dev/v1
kind: PodDefaults
metadata:
  name: nccl
spec:
  podConfig:
    spec:
      containers:
      - name: "*"
        env:
        - {name: NCCL_DEBUG, value: WARN}
        - {name: NCCL_SOCKET_IFNAME, value: eth0}
  overridable:
  - spec.containers[*].env[NCCL_DEBUG]

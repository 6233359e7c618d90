# Taints a GPU node that has a hardware fault. Removes the taint once all the node's GPUs answer, and
# NCCL's all-reduce reaches a minimum bandwidth. See docs/reference/node-health.md.
# THIS HAS NOT BEEN RUN ON GPUS: try it on one node first.
apiVersion: podwright.dev/v1
kind: NodeHealthPolicy
metadata:
  name: nccl-bandwidth
spec:
  nodeSelector: {nvidia.com/gpu.present: "true"}
  maxTaintedNodes: 2
  check:
    timeout: 15m
    retryInterval: 30m
    template:
      spec:
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile: {type: RuntimeDefault}
        containers:
        - name: all-reduce
          # A placeholder. Build an image with bash, awk and all_reduce_perf from github.com/NVIDIA/nccl-tests.
          image: registry.example.com/nccl-tests:1
          env:
          # Keep it equal to the limit below.
          - {name: GPUS, value: "8"}
          # In GB/s. Set it to about 80% of what a healthy node of the pool prints.
          - {name: MIN_BANDWIDTH, value: "100"}
          command:
          - bash
          - -c
          - |
            set -o pipefail
            nvidia-smi -L | awk -v want="$GPUS" '
              /^GPU / { found++ }
              END { print found + 0 " of " want " GPUs answer"; exit found != want }' || exit
            all_reduce_perf -b 1G -e 4G -f 2 -g "$GPUS" | awk -v least="$MIN_BANDWIDTH" '
              { print }
              /Avg bus bandwidth/ { seen = $NF }
              END { print "Bus bandwidth: " seen + 0 " GB/s, of at least " least; exit seen + 0 < least + 0 }'
          resources:
            limits: {nvidia.com/gpu: 8}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
          - {name: shm, mountPath: /dev/shm}
        volumes:
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 2Gi}}

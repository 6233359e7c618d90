apiVersion: podwright.dev/v1
kind: NodeHealthPolicy
metadata: {name: gpus}
spec: {maxTaintedNodes: 2}

apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: research}}
- {apiVersion: v1, kind: Namespace, metadata: {name: legacy}}
- {apiVersion: v1, kind: Namespace, metadata: {name: podwright-system}}
- {apiVersion: v1, kind: Namespace, metadata: {name: podwright-prepull}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data, namespace: research}
  spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
- apiVersion: v1
  kind: Node
  metadata: {name: faulty, labels: {pool: a100}}
  status:
    conditions:
    - {type: Ready, status: "True"}
    - {type: GPUMissing, status: "True", reason: FellOffTheBus, lastTransitionTime: "2026-01-01T00:00:00Z"}

apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: research}}
- {apiVersion: v1, kind: Namespace, metadata: {name: legacy}}
- {apiVersion: v1, kind: Namespace, metadata: {name: team-a}}
- {apiVersion: v1, kind: Namespace, metadata: {name: podwright-node-health}}
- {apiVersion: v1, kind: Namespace, metadata: {name: podwright-system}}
- {apiVersion: v1, kind: Namespace, metadata: {name: podwright-prepull}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: podwright-prepull}, value: -10}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data, namespace: research}
  spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
- apiVersion: v1
  kind: Node
  metadata: {name: faulty, labels: {pool: a100, kubernetes.io/os: linux}}
  status:
    allocatable: {cpu: "8", memory: 64Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True"}
    - {type: GPUMissing, status: "True", reason: FellOffTheBus, lastTransitionTime: "2026-01-01T00:00:00Z"}
- apiVersion: v1
  kind: Node
  metadata: {name: failed-its-check, labels: {pool: a100, kubernetes.io/os: linux}}
  status:
    allocatable: {cpu: "8", memory: 64Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True"}
    - {type: GPUMissing, status: "True", reason: FellOffTheBus, lastTransitionTime: "2026-01-01T00:00:00Z"}
- apiVersion: v1
  kind: Node
  metadata: {name: idle, labels: {pool: a100, kubernetes.io/os: linux}}
  status:
    allocatable: {cpu: "8", memory: 64Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True"}
- apiVersion: v1
  kind: Node
  metadata: {name: new, labels: {pool: a100, kubernetes.io/os: linux}}
  spec: {taints: [{key: example.com/starting, effect: NoSchedule}]}
  status:
    allocatable: {cpu: "8", memory: 64Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True"}
- apiVersion: v1
  kind: Node
  metadata: {name: fragile-1, labels: {pool: h100, kubernetes.io/os: linux}}
  status:
    allocatable: {cpu: "8", memory: 64Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True"}
    - {type: GPUMissing, status: "True", reason: FellOffTheBus, lastTransitionTime: "2026-01-01T00:00:00Z"}
- apiVersion: v1
  kind: Node
  metadata: {name: fragile-2, labels: {pool: h100, kubernetes.io/os: linux}}
  status:
    allocatable: {cpu: "8", memory: 64Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True"}
    - {type: GPUMissing, status: "True", reason: FellOffTheBus, lastTransitionTime: "2026-01-01T00:00:00Z"}

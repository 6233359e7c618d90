apiVersion: v1
items:
- apiVersion: podwright.dev/v1
  kind: ImagePolicy
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"ImagePolicy","metadata":{"annotations":{},"name":"mirror"},"spec":{"allow":["mirror.test"],"pinDigest":true,"priority":5,"rewrite":[{"from":"docker.io/library","to":"mirror.test/library"}]}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: mirror
    resourceVersion: "133"
    uid: a0695337-6a01-4c6f-a535-ac280b81cd74
  spec:
    allow:
    - mirror.test
    mode: Enforce
    pinDigest: true
    priority: 5
    rewrite:
    - from: docker.io/library
      to: mirror.test/library
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The helper image mirror.test/podwright:released is allowed.
      reason: Allowed
      status: "True"
      type: HelperImageAllowed
    lastUsableSpec: '{"allow":["mirror.test"],"mode":"Enforce","pinDigest":true,"priority":5,"rewrite":[{"from":"docker.io/library","to":"mirror.test/library"}]}'
    observedGeneration: 1
    violations: 1
- apiVersion: podwright.dev/v1
  kind: ImagePolicy
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"ImagePolicy","metadata":{"annotations":{},"name":"trial"},"spec":{"allow":["other.test"],"match":{"namespaces":["legacy"]},"mode":"Warn"}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: trial
    resourceVersion: "134"
    uid: 3f47e37a-ddbf-46e1-a0ec-a0a4b20939cb
  spec:
    allow:
    - other.test
    match:
      namespaces:
      - legacy
    mode: Warn
    priority: 0
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The helper image mirror.test/podwright:released is not from an allowed
        source. Injected containers still pass. Mirror it to a registry that this
        policy allows, and set the chart's image.repository.
      reason: Refused
      status: "False"
      type: HelperImageAllowed
    lastUsableSpec: '{"allow":["other.test"],"match":{"namespaces":["legacy"]},"mode":"Warn","priority":0}'
    observedGeneration: 1
    violations: 0
- apiVersion: podwright.dev/v1
  kind: StartupHook
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"StartupHook","metadata":{"annotations":{},"name":"greet"},"spec":{"match":{"namespaces":["research","team-*"]},"script":"export GREETING=\"hello, $PODWRIGHT_NAMESPACE\"\n"}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: greet
    resourceVersion: "129"
    uid: be0db22b-9445-4ab7-bd37-200f1bf7f140
  spec:
    match:
      namespaces:
      - research
      - team-*
    mode: Enforce
    onFailure: Fail
    onUnknownEntrypoint: Deny
    priority: 0
    script: |
      export GREETING="hello, $PODWRIGHT_NAMESPACE"
    timeoutSeconds: 300
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    lastUsableSpec: '{"match":{"namespaces":["research","team-*"]},"mode":"Enforce","onFailure":"Fail","onUnknownEntrypoint":"Deny","priority":0,"script":"export
      GREETING=\"hello, $PODWRIGHT_NAMESPACE\"\n","timeoutSeconds":300}'
    observedGeneration: 1
    violations: 0
- apiVersion: podwright.dev/v1
  kind: PodDefaults
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"PodDefaults","metadata":{"annotations":{},"name":"research"},"spec":{"locked":["metadata.labels.cost-center"],"match":{"namespaces":["research"]},"podConfig":{"metadata":{"labels":{"cost-center":"ml"}},"spec":{"containers":[{"env":[{"name":"HF_HOME","value":"/data/hf"}],"name":"*"}],"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists"}]}}}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: research
    resourceVersion: "132"
    uid: 2245ff5a-a7fd-4aa4-bdf6-054c5a2b0709
  spec:
    locked:
    - metadata.labels.cost-center
    match:
      namespaces:
      - research
    mode: Enforce
    podConfig:
      metadata:
        labels:
          cost-center: ml
      spec:
        containers:
        - env:
          - name: HF_HOME
            value: /data/hf
          name: '*'
        tolerations:
        - key: nvidia.com/gpu
          operator: Exists
    priority: 0
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    lastUsableSpec: '{"locked":["metadata.labels.cost-center"],"match":{"namespaces":["research"]},"mode":"Enforce","podConfig":{"metadata":{"labels":{"cost-center":"ml"}},"spec":{"containers":[{"env":[{"name":"HF_HOME","value":"/data/hf"}],"name":"*"}],"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists"}]}},"priority":0}'
    observedGeneration: 1
    violations: 0
- apiVersion: podwright.dev/v1
  kind: TrainerOverride
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"TrainerOverride","metadata":{"annotations":{},"name":"all-nodes"},"spec":{"scope":"AllNodes"}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: all-nodes
    resourceVersion: "128"
    uid: c2924a3b-916b-48f0-99a8-e6d262ac978e
  spec:
    mode: Enforce
    priority: 0
    scope: AllNodes
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    lastUsableSpec: '{"mode":"Enforce","priority":0,"scope":"AllNodes"}'
    observedGeneration: 1
    violations: 0
- apiVersion: podwright.dev/v1
  kind: PolicyException
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"PolicyException","metadata":{"annotations":{},"name":"legacy"},"spec":{"expiresAt":"2999-01-01T00:00:00Z","images":["quay.test/acme"],"match":{"namespaces":["legacy"]},"policies":[{"kind":"ImagePolicy","name":"mirror"}],"reason":"migration"}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: legacy
    resourceVersion: "131"
    uid: 9715e3c4-561d-4690-8c0e-4a6658e40c3e
  spec:
    expiresAt: "2999-01-01T00:00:00Z"
    images:
    - quay.test/acme
    match:
      namespaces:
      - legacy
    policies:
    - kind: ImagePolicy
      name: mirror
    reason: migration
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:22Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    lastUsableSpec: '{"expiresAt":"2999-01-01T00:00:00Z","images":["quay.test/acme"],"match":{"namespaces":["legacy"]},"policies":[{"kind":"ImagePolicy","name":"mirror"}],"reason":"migration"}'
    observedGeneration: 1
    violations: 0
- apiVersion: podwright.dev/v1
  kind: CuratedImage
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"CuratedImage","metadata":{"annotations":{},"name":"trainer"},"spec":{"image":"mirror.test/team/trainer:stable","prepull":{"nodeSelector":{"pool":"a100"}},"requiredCommand":"train"}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: trainer
    resourceVersion: "126"
    uid: e7e5c552-f83e-40a9-9809-91416e1d9fa0
  spec:
    image: mirror.test/team/trainer:stable
    prepull:
      nodeSelector:
        pool: a100
    requiredCommand: train
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:27Z"
      message: Pods that name the tag get sha256:afdfa1f0fa5ab11b0e74dd8477f8d82f6057cc2157ebf033dc75855ed78864f4.
      reason: Pinned
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T05:46:27Z"
      message: The tag's digest passed its checks.
      reason: Passed
      status: "True"
      type: UpToDate
    - lastTransitionTime: "2026-12-29T05:46:27Z"
      message: Nodes are pulling the image.
      reason: Pulling
      status: "False"
      type: Prepulled
    daemonSet: prepull-trainer
    digest: sha256:afdfa1f0fa5ab11b0e74dd8477f8d82f6057cc2157ebf033dc75855ed78864f4
    image: mirror.test/team/trainer:stable
    nodes: 0/0
    nodesReady: 0
    nodesWanted: 0
    observedGeneration: 1
    resolvedImage: mirror.test/team/trainer:stable
    size: 1.0 MiB
- apiVersion: podwright.dev/v1
  kind: NodeHealthPolicy
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"NodeHealthPolicy","metadata":{"annotations":{},"name":"gpus"},"spec":{"maxTaintedNodes":2,"nodeSelector":{"pool":"a100"},"problemDetector":{"conditions":["GPUMissing"]}}}
    creationTimestamp: "2026-12-29T05:45:51Z"
    generation: 1
    name: gpus
    resourceVersion: "124"
    uid: 6e47311e-684e-4d8d-a2b1-6a643b1253a6
  spec:
    maxTaintedNodes: 2
    nodeSelector:
      pool: a100
    problemDetector:
      conditions:
      - GPUMissing
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T05:46:26Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    heldBack: 0
    nodes:
    - evidence: the condition GPUMissing
      name: faulty
      phase: Tainted
    observedGeneration: 1
    tainted: 1
kind: List
metadata:
  resourceVersion: ""

apiVersion: v1
items:
- apiVersion: podwright.dev/v1
  kind: ImagePolicy
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"ImagePolicy","metadata":{"annotations":{},"name":"mirror"},"spec":{"allow":["mirror.test"],"allowBundles":["code.test"],"message":"Ask the platform team.","pinDigest":true,"priority":5,"rewrite":[{"from":"docker.io/library","to":"mirror.test/library"}]}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: mirror
    resourceVersion: "197"
    uid: 2655da6e-6e5e-4015-8ac3-31386f921f60
  spec:
    allow:
    - mirror.test
    allowBundles:
    - code.test
    message: Ask the platform team.
    mode: Enforce
    pinDigest: true
    priority: 5
    rewrite:
    - from: docker.io/library
      to: mirror.test/library
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The helper image mirror.test/podwright:released is allowed.
      reason: Allowed
      status: "True"
      type: HelperImageAllowed
    lastUsableSpec: '{"allow":["mirror.test"],"allowBundles":["code.test"],"message":"Ask
      the platform team.","mode":"Enforce","pinDigest":true,"priority":5,"rewrite":[{"from":"docker.io/library","to":"mirror.test/library"}]}'
    notChecked: 0
    observedGeneration: 1
    violations: 2
    wouldChange: 0
    wouldDeny: 2
- apiVersion: podwright.dev/v1
  kind: ImagePolicy
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"ImagePolicy","metadata":{"annotations":{},"name":"trial"},"spec":{"allow":["other.test"],"match":{"namespaces":["legacy"]},"mode":"Warn"}}
    creationTimestamp: "2027-01-02T12:15:55Z"
    generation: 1
    name: trial
    resourceVersion: "256"
    uid: a18cc18f-3e6a-4906-a1ad-32dab85a6bf4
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
    - lastTransitionTime: "2027-01-02T12:15:56Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T12:15:56Z"
      message: The helper image mirror.test/podwright:released is not from an allowed
        source, so only Podwright's own containers may run it.
      reason: Exempt
      status: "True"
      type: HelperImageAllowed
    lastUsableSpec: '{"allow":["other.test"],"match":{"namespaces":["legacy"]},"mode":"Warn","priority":0}'
    notChecked: 0
    observedGeneration: 1
    violations: 1
    wouldChange: 0
    wouldDeny: 1
- apiVersion: podwright.dev/v1
  kind: StartupHook
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"StartupHook","metadata":{"annotations":{},"name":"greet"},"spec":{"match":{"namespaces":["research","team-*"]},"script":"export GREETING=\"hello, $PODWRIGHT_NAMESPACE\"\n"}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: greet
    resourceVersion: "189"
    uid: 13b2adb9-1e38-4577-85e1-9c694e4c334d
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
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    lastUsableSpec: '{"match":{"namespaces":["research","team-*"]},"mode":"Enforce","onFailure":"Fail","onUnknownEntrypoint":"Deny","priority":0,"script":"export
      GREETING=\"hello, $PODWRIGHT_NAMESPACE\"\n","timeoutSeconds":300}'
    notChecked: 0
    observedGeneration: 1
    violations: 0
    wouldChange: 0
    wouldDeny: 0
- apiVersion: podwright.dev/v1
  kind: PodDefaults
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"PodDefaults","metadata":{"annotations":{},"name":"research"},"spec":{"locked":["metadata.labels.cost-center"],"match":{"namespaces":["research"]},"message":"Ask the platform team.","podConfig":{"metadata":{"labels":{"cost-center":"ml"}},"spec":{"containers":[{"env":[{"name":"HF_HOME","value":"/data/hf"}],"name":"*"}],"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists"}]}}}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: research
    resourceVersion: "191"
    uid: a9e7cf40-132b-4866-aeba-452b8f3bda6f
  spec:
    locked:
    - metadata.labels.cost-center
    match:
      namespaces:
      - research
    message: Ask the platform team.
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
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    lastUsableSpec: '{"locked":["metadata.labels.cost-center"],"match":{"namespaces":["research"]},"message":"Ask
      the platform team.","mode":"Enforce","podConfig":{"metadata":{"labels":{"cost-center":"ml"}},"spec":{"containers":[{"env":[{"name":"HF_HOME","value":"/data/hf"}],"name":"*"}],"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists"}]}},"priority":0}'
    notChecked: 0
    observedGeneration: 1
    violations: 0
    wouldChange: 0
    wouldDeny: 0
- apiVersion: podwright.dev/v1
  kind: TrainerOverride
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"TrainerOverride","metadata":{"annotations":{},"name":"all-nodes"},"spec":{"message":"Ask the platform team.","scope":"AllNodes"}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: all-nodes
    resourceVersion: "188"
    uid: 3f3b724d-75bc-46f4-8f9a-bbc04065d0f6
  spec:
    message: Ask the platform team.
    mode: Enforce
    priority: 0
    scope: AllNodes
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    lastUsableSpec: '{"message":"Ask the platform team.","mode":"Enforce","priority":0,"scope":"AllNodes"}'
    notChecked: 0
    observedGeneration: 1
    violations: 0
    wouldChange: 0
    wouldDeny: 0
- apiVersion: podwright.dev/v1
  kind: PolicyException
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"PolicyException","metadata":{"annotations":{},"name":"legacy"},"spec":{"expiresAt":"2999-01-01T00:00:00Z","images":["quay.test/acme"],"match":{"namespaces":["legacy"]},"policies":[{"kind":"ImagePolicy","name":"mirror"}],"reason":"migration"}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: legacy
    resourceVersion: "251"
    uid: 9efb8ed9-51f3-45f6-ba1d-10f9e2d50be0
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
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: Every policy that it names exists.
      reason: Found
      status: "True"
      type: ReferencesResolved
    lastUsableSpec: '{"expiresAt":"2999-01-01T00:00:00Z","images":["quay.test/acme"],"match":{"namespaces":["legacy"]},"policies":[{"kind":"ImagePolicy","name":"mirror"}],"reason":"migration"}'
    notChecked: 0
    observedGeneration: 1
    violations: 1
    wouldChange: 0
    wouldDeny: 0
- apiVersion: podwright.dev/v1
  kind: CuratedImage
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"CuratedImage","metadata":{"annotations":{},"name":"trainer"},"spec":{"image":"mirror.test/team/trainer:stable","prepull":{"nodeSelector":{"pool":"a100"}},"requiredCommand":"train"}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: trainer
    resourceVersion: "175"
    uid: b0b20851-cdff-45e2-8019-28ab0ae68bf3
  spec:
    image: mirror.test/team/trainer:stable
    prepull:
      nodeSelector:
        pool: a100
    requiredCommand: train
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:55Z"
      message: Pods that name the tag get sha256:afdfa1f0fa5ab11b0e74dd8477f8d82f6057cc2157ebf033dc75855ed78864f4.
      reason: Pinned
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T12:14:55Z"
      message: The tag's digest passed its checks.
      reason: Passed
      status: "True"
      type: UpToDate
    - lastTransitionTime: "2027-01-02T12:14:55Z"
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
        {"apiVersion":"podwright.dev/v1","kind":"NodeHealthPolicy","metadata":{"annotations":{},"name":"gpus"},"spec":{"check":{"retryInterval":"9999d","template":{"spec":{"containers":[{"image":"mirror.test/gpu-check@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc","name":"check"}]}}},"evict":{"after":"5m","resources":["nvidia.com/gpu"]},"maxTaintedNodes":2,"nodeSelector":{"pool":"a100"},"problemDetector":{"conditions":["GPUMissing"]}}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: gpus
    resourceVersion: "182"
    uid: e228b756-2ed9-4b88-9b9a-3768c4c45065
  spec:
    check:
      retryInterval: 9999d
      template:
        spec:
          containers:
          - image: mirror.test/gpu-check@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
            name: check
    evict:
      after: 5m
      resources:
      - nvidia.com/gpu
    maxTaintedNodes: 2
    nodeSelector:
      pool: a100
    problemDetector:
      conditions:
      - GPUMissing
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:58Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T12:14:58Z"
      message: Podwright may evict pods.
      reason: Allowed
      status: "True"
      type: EvictionAllowed
    heldBack: 0
    nodes:
    - evidence: the condition GPUMissing
      name: failed-its-check
      phase: Tainted
    - evidence: the condition GPUMissing
      name: faulty
      phase: Tainted
    - evidence: the node is new
      name: new
      phase: Starting
    observedGeneration: 1
    tainted: 2
- apiVersion: podwright.dev/v1
  kind: NodeHealthPolicy
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"NodeHealthPolicy","metadata":{"annotations":{},"name":"strict"},"spec":{"nodeSelector":{"pool":"h100"},"problemDetector":{"conditions":["GPUMissing"]},"quarantine":{"taints":1,"within":"9999d"}}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: strict
    resourceVersion: "183"
    uid: ba5d603e-89e6-4fb0-a7ca-62f0ddc759ba
  spec:
    nodeSelector:
      pool: h100
    problemDetector:
      conditions:
      - GPUMissing
    quarantine:
      taints: 1
      within: 9999d
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:59Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    heldBack: 1
    nodes:
    - evidence: the condition GPUMissing
      name: fragile-1
      phase: Quarantined
    - evidence: the condition GPUMissing
      name: fragile-2
      phase: HeldBack
    observedGeneration: 1
    quarantined: 1
    tainted: 1
- apiVersion: podwright.dev/v1
  kind: NodeWarmup
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"NodeWarmup","metadata":{"annotations":{},"name":"a100"},"spec":{"check":true,"nodeSelector":{"pool":"a100"},"startupTaint":"example.com/starting","timeout":"9999d","tolerations":[{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Exists"}],"waitingJobs":{"match":{"namespaces":["research"]},"maxImageSize":"30Gi","maxImages":2,"maxNodes":3}}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: a100
    resourceVersion: "215"
    uid: 7cb11e80-bbf1-488b-af55-466e9416c6d2
  spec:
    check: true
    nodeSelector:
      pool: a100
    startupTaint: example.com/starting
    timeout: 9999d
    tolerations:
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
    waitingJobs:
      match:
        namespaces:
        - research
      maxImageSize: 30Gi
      maxImages: 2
      maxNodes: 3
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:46Z"
      message: The NodeWarmup is in force.
      reason: InForce
      status: "True"
      type: Ready
    held: 1
    heldNodes:
    - name: new
      since: "2027-01-02T12:14:56Z"
      waitingFor: the curated images trainer, and for its health check
    observedGeneration: 1
    waitingJobs:
      images:
      - image: mirror.test/library/python:3.12@sha256:1bba9e94e0d7c3f3940f6655cb127bda365036c2b294f7cce614e4aa3d5314fe
        nodes: 0/2
        workload: research/Job/queued
      leftOut: 1
      leftOutImages:
      - image: ""
        message: 'ImagePolicy/mirror: spec.template.spec.containers[0].image: "quay.test/acme/tool:1"
          is not from an allowed source. Use an image under mirror.test, or ask your
          platform team to mirror this one. Ask the platform team.'
        reason: PolicyDenied
        workload: research/Job/earlier
      pulling: 1
- apiVersion: podwright.dev/v1
  kind: ImagePolicy
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"ImagePolicy","metadata":{"annotations":{},"name":"signed"},"spec":{"endOfLife":"Deny","match":{"namespaces":["production"]},"mustExist":true,"placeholders":["later"],"rewrite":[{"fallbacks":["spare.test/quay"],"from":"quay.test","to":"mirror.test/quay"}],"verify":[{"cosign":{"publicKeys":["-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEKThG9aIyLf3VK4d5c4dguTXAht7e\nMhfaLJ+8SzQy7U9F/e5UqbuqKlQgJaHeKzgaTIcpKVxtU3EggoLS2y812w==\n-----END PUBLIC KEY-----\n"]},"images":["mirror.test/team"],"signatureSource":{"from":"mirror.test/team","to":"signatures.test/team"}},{"images":["mirror.test/quay"],"notation":{"roots":"-----BEGIN CERTIFICATE-----\nMIIBnDCCAUOgAwIBAgIUNLB4I5JjAkqqlmZ17LKv/ZMcfAcwCgYIKoZIzj0EAwIw\nIzENMAsGA1UECgwEQWNtZTESMBAGA1UEAwwJQWNtZSBSb290MCAXDTI3MDEwMjEx\nNDEwMVoYDzIxMjYxMjA5MTE0MTAxWjAjMQ0wCwYDVQQKDARBY21lMRIwEAYDVQQD\nDAlBY21lIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQpOEb1ojIt/dUr\nh3lzh2C5NcCG3t4yF9osn7xLNDLtT0X97lSpu6oqVCAlod4rOBpMhykpXG1TcSCC\ngtLbLzXbo1MwUTAdBgNVHQ4EFgQUBR+lyzNRhhJTsb6w2aRGS3B3dpYwHwYDVR0j\nBBgwFoAUBR+lyzNRhhJTsb6w2aRGS3B3dpYwDwYDVR0TAQH/BAUwAwEB/zAKBggq\nhkjOPQQDAgNHADBEAiAJX6jztOWBH4XvjijgehUFziQlTRHseVAWMQNMK4fx3QIg\nSLrJv815PyFWc+NwFQD8uN53UUQAi4WuUMaFpnpEnNw=\n-----END CERTIFICATE-----\n","subjects":["O=Acme,CN=Acme Signing"],"timestampRoots":"-----BEGIN CERTIFICATE-----\nMIIBnDCCAUOgAwIBAgIUNLB4I5JjAkqqlmZ17LKv/ZMcfAcwCgYIKoZIzj0EAwIw\nIzENMAsGA1UECgwEQWNtZTESMBAGA1UEAwwJQWNtZSBSb290MCAXDTI3MDEwMjEx\nNDEwMVoYDzIxMjYxMjA5MTE0MTAxWjAjMQ0wCwYDVQQKDARBY21lMRIwEAYDVQQD\nDAlBY21lIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQpOEb1ojIt/dUr\nh3lzh2C5NcCG3t4yF9osn7xLNDLtT0X97lSpu6oqVCAlod4rOBpMhykpXG1TcSCC\ngtLbLzXbo1MwUTAdBgNVHQ4EFgQUBR+lyzNRhhJTsb6w2aRGS3B3dpYwHwYDVR0j\nBBgwFoAUBR+lyzNRhhJTsb6w2aRGS3B3dpYwDwYDVR0TAQH/BAUwAwEB/zAKBggq\nhkjOPQQDAgNHADBEAiAJX6jztOWBH4XvjijgehUFziQlTRHseVAWMQNMK4fx3QIg\nSLrJv815PyFWc+NwFQD8uN53UUQAi4WuUMaFpnpEnNw=\n-----END CERTIFICATE-----\n"}}]}}
    creationTimestamp: "2027-01-02T12:13:58Z"
    generation: 1
    name: signed
    resourceVersion: "185"
    uid: 18a3593f-ccf5-412c-8ce3-5b57dd5a919a
  spec:
    endOfLife: Deny
    match:
      namespaces:
      - production
    mode: Enforce
    mustExist: true
    placeholders:
    - later
    priority: 0
    rewrite:
    - fallbacks:
      - spare.test/quay
      from: quay.test
      to: mirror.test/quay
    verify:
    - cosign:
        publicKeys:
        - |
          -----BEGIN PUBLIC KEY-----
          MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEKThG9aIyLf3VK4d5c4dguTXAht7e
          MhfaLJ+8SzQy7U9F/e5UqbuqKlQgJaHeKzgaTIcpKVxtU3EggoLS2y812w==
          -----END PUBLIC KEY-----
      images:
      - mirror.test/team
      signatureSource:
        from: mirror.test/team
        to: signatures.test/team
    - images:
      - mirror.test/quay
      notation:
        roots: |
          -----BEGIN CERTIFICATE-----
          MIIBnDCCAUOgAwIBAgIUNLB4I5JjAkqqlmZ17LKv/ZMcfAcwCgYIKoZIzj0EAwIw
          IzENMAsGA1UECgwEQWNtZTESMBAGA1UEAwwJQWNtZSBSb290MCAXDTI3MDEwMjEx
          NDEwMVoYDzIxMjYxMjA5MTE0MTAxWjAjMQ0wCwYDVQQKDARBY21lMRIwEAYDVQQD
          DAlBY21lIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQpOEb1ojIt/dUr
          h3lzh2C5NcCG3t4yF9osn7xLNDLtT0X97lSpu6oqVCAlod4rOBpMhykpXG1TcSCC
          gtLbLzXbo1MwUTAdBgNVHQ4EFgQUBR+lyzNRhhJTsb6w2aRGS3B3dpYwHwYDVR0j
          BBgwFoAUBR+lyzNRhhJTsb6w2aRGS3B3dpYwDwYDVR0TAQH/BAUwAwEB/zAKBggq
          hkjOPQQDAgNHADBEAiAJX6jztOWBH4XvjijgehUFziQlTRHseVAWMQNMK4fx3QIg
          SLrJv815PyFWc+NwFQD8uN53UUQAi4WuUMaFpnpEnNw=
          -----END CERTIFICATE-----
        subjects:
        - O=Acme,CN=Acme Signing
        timestampRoots: |
          -----BEGIN CERTIFICATE-----
          MIIBnDCCAUOgAwIBAgIUNLB4I5JjAkqqlmZ17LKv/ZMcfAcwCgYIKoZIzj0EAwIw
          IzENMAsGA1UECgwEQWNtZTESMBAGA1UEAwwJQWNtZSBSb290MCAXDTI3MDEwMjEx
          NDEwMVoYDzIxMjYxMjA5MTE0MTAxWjAjMQ0wCwYDVQQKDARBY21lMRIwEAYDVQQD
          DAlBY21lIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQpOEb1ojIt/dUr
          h3lzh2C5NcCG3t4yF9osn7xLNDLtT0X97lSpu6oqVCAlod4rOBpMhykpXG1TcSCC
          gtLbLzXbo1MwUTAdBgNVHQ4EFgQUBR+lyzNRhhJTsb6w2aRGS3B3dpYwHwYDVR0j
          BBgwFoAUBR+lyzNRhhJTsb6w2aRGS3B3dpYwDwYDVR0TAQH/BAUwAwEB/zAKBggq
          hkjOPQQDAgNHADBEAiAJX6jztOWBH4XvjijgehUFziQlTRHseVAWMQNMK4fx3QIg
          SLrJv815PyFWc+NwFQD8uN53UUQAi4WuUMaFpnpEnNw=
          -----END CERTIFICATE-----
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The helper image mirror.test/podwright:released is allowed.
      reason: Allowed
      status: "True"
      type: HelperImageAllowed
    lastUsableSpec: '{"endOfLife":"Deny","match":{"namespaces":["production"]},"mode":"Enforce","mustExist":true,"placeholders":["later"],"priority":0,"rewrite":[{"fallbacks":["spare.test/quay"],"from":"quay.test","to":"mirror.test/quay"}],"verify":[{"cosign":{"publicKeys":["-----BEGIN
      PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEKThG9aIyLf3VK4d5c4dguTXAht7e\nMhfaLJ+8SzQy7U9F/e5UqbuqKlQgJaHeKzgaTIcpKVxtU3EggoLS2y812w==\n-----END
      PUBLIC KEY-----\n"]},"images":["mirror.test/team"],"signatureSource":{"from":"mirror.test/team","to":"signatures.test/team"}},{"images":["mirror.test/quay"],"notation":{"roots":"-----BEGIN
      CERTIFICATE-----\nMIIBnDCCAUOgAwIBAgIUNLB4I5JjAkqqlmZ17LKv/ZMcfAcwCgYIKoZIzj0EAwIw\nIzENMAsGA1UECgwEQWNtZTESMBAGA1UEAwwJQWNtZSBSb290MCAXDTI3MDEwMjEx\nNDEwMVoYDzIxMjYxMjA5MTE0MTAxWjAjMQ0wCwYDVQQKDARBY21lMRIwEAYDVQQD\nDAlBY21lIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQpOEb1ojIt/dUr\nh3lzh2C5NcCG3t4yF9osn7xLNDLtT0X97lSpu6oqVCAlod4rOBpMhykpXG1TcSCC\ngtLbLzXbo1MwUTAdBgNVHQ4EFgQUBR+lyzNRhhJTsb6w2aRGS3B3dpYwHwYDVR0j\nBBgwFoAUBR+lyzNRhhJTsb6w2aRGS3B3dpYwDwYDVR0TAQH/BAUwAwEB/zAKBggq\nhkjOPQQDAgNHADBEAiAJX6jztOWBH4XvjijgehUFziQlTRHseVAWMQNMK4fx3QIg\nSLrJv815PyFWc+NwFQD8uN53UUQAi4WuUMaFpnpEnNw=\n-----END
      CERTIFICATE-----\n","subjects":["O=Acme,CN=Acme Signing"],"timestampRoots":"-----BEGIN
      CERTIFICATE-----\nMIIBnDCCAUOgAwIBAgIUNLB4I5JjAkqqlmZ17LKv/ZMcfAcwCgYIKoZIzj0EAwIw\nIzENMAsGA1UECgwEQWNtZTESMBAGA1UEAwwJQWNtZSBSb290MCAXDTI3MDEwMjEx\nNDEwMVoYDzIxMjYxMjA5MTE0MTAxWjAjMQ0wCwYDVQQKDARBY21lMRIwEAYDVQQD\nDAlBY21lIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQpOEb1ojIt/dUr\nh3lzh2C5NcCG3t4yF9osn7xLNDLtT0X97lSpu6oqVCAlod4rOBpMhykpXG1TcSCC\ngtLbLzXbo1MwUTAdBgNVHQ4EFgQUBR+lyzNRhhJTsb6w2aRGS3B3dpYwHwYDVR0j\nBBgwFoAUBR+lyzNRhhJTsb6w2aRGS3B3dpYwDwYDVR0TAQH/BAUwAwEB/zAKBggq\nhkjOPQQDAgNHADBEAiAJX6jztOWBH4XvjijgehUFziQlTRHseVAWMQNMK4fx3QIg\nSLrJv815PyFWc+NwFQD8uN53UUQAi4WuUMaFpnpEnNw=\n-----END
      CERTIFICATE-----\n"}}]}'
    notChecked: 0
    observedGeneration: 1
    violations: 0
    wouldChange: 0
    wouldDeny: 0
- apiVersion: podwright.dev/v1
  kind: StartupHook
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"StartupHook","metadata":{"annotations":{},"name":"pool"},"spec":{"files":[{"configMap":"site","name":"site"},{"name":"keys","optional":true,"secret":"keys"}],"initContainers":["setup"],"logTiming":true,"match":{"namespaces":["team-a"]},"message":"Ask the platform team.","onNodes":{"pool":"a100"},"replaces":["greet"],"script":"export GREETING=\"$(cat \"$PODWRIGHT_FILES/site/greeting\")\"\n","when":{"images":["mirror.test"],"resources":["nvidia.com/gpu"]}}}
    creationTimestamp: "2027-01-02T12:13:59Z"
    generation: 1
    name: pool
    resourceVersion: "190"
    uid: fc6acb30-be07-4cab-a64b-789b8ae36dfb
  spec:
    files:
    - configMap: site
      name: site
    - name: keys
      optional: true
      secret: keys
    initContainers:
    - setup
    logTiming: true
    match:
      namespaces:
      - team-a
    message: Ask the platform team.
    mode: Enforce
    onFailure: Fail
    onNodes:
      pool: a100
    onUnknownEntrypoint: Deny
    priority: 0
    replaces:
    - greet
    script: |
      export GREETING="$(cat "$PODWRIGHT_FILES/site/greeting")"
    timeoutSeconds: 300
    when:
      images:
      - mirror.test
      resources:
      - nvidia.com/gpu
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T12:14:39Z"
      message: Every policy that it names exists.
      reason: Found
      status: "True"
      type: ReferencesResolved
    lastUsableSpec: '{"files":[{"configMap":"site","name":"site"},{"name":"keys","optional":true,"secret":"keys"}],"initContainers":["setup"],"logTiming":true,"match":{"namespaces":["team-a"]},"message":"Ask
      the platform team.","mode":"Enforce","onFailure":"Fail","onNodes":{"pool":"a100"},"onUnknownEntrypoint":"Deny","priority":0,"replaces":["greet"],"script":"export
      GREETING=\"$(cat \"$PODWRIGHT_FILES/site/greeting\")\"\n","timeoutSeconds":300,"when":{"images":["mirror.test"],"resources":["nvidia.com/gpu"]}}'
    notChecked: 0
    observedGeneration: 1
    violations: 0
    wouldChange: 0
    wouldDeny: 0
- apiVersion: podwright.dev/v1
  kind: NamespaceHook
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"podwright.dev/v1","kind":"NamespaceHook","metadata":{"annotations":{},"name":"team","namespace":"team-a"},"spec":{"priority":-1,"script":"export GREETING=\"$GREETING and the team\"\n","timeoutSeconds":60}}
    creationTimestamp: "2027-01-02T12:13:59Z"
    generation: 1
    name: team
    namespace: team-a
    resourceVersion: "240"
    uid: 988fa968-79ef-45ce-98ad-0ea56daeb571
  spec:
    onFailure: Fail
    onUnknownEntrypoint: Deny
    priority: -1
    script: |
      export GREETING="$GREETING and the team"
    timeoutSeconds: 60
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T12:14:35Z"
      message: The policy is in force.
      reason: InForce
      status: "True"
      type: Ready
    failures: 1
    lastFailure:
      container: stopped
      exitCode: 1
      namespace: team-a
      pod: stopped
      time: "2027-01-02T12:15:45Z"
    lastUsableSpec: '{"onFailure":"Fail","onUnknownEntrypoint":"Deny","priority":-1,"script":"export
      GREETING=\"$GREETING and the team\"\n","timeoutSeconds":60}'
    observedGeneration: 1
kind: List
metadata:
  resourceVersion: ""

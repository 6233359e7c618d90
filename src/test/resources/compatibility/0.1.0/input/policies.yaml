apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: mirror}
spec:
  priority: 5
  allow: [mirror.test]
  pinDigest: true
  rewrite: [{from: docker.io/library, to: mirror.test/library}]
---
apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: trial}
spec:
  mode: Warn
  match: {namespaces: [legacy]}
  allow: [other.test]
---
apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: greet}
spec:
  match: {namespaces: [research, "team-*"]}
  script: |
    export GREETING="hello, $PODWRIGHT_NAMESPACE"
---
apiVersion: podwright.dev/v1
kind: PodDefaults
metadata: {name: research}
spec:
  match: {namespaces: [research]}
  podConfig:
    metadata: {labels: {cost-center: ml}}
    spec:
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
      - name: "*"
        env: [{name: HF_HOME, value: /data/hf}]
  locked: [metadata.labels.cost-center]
---
apiVersion: podwright.dev/v1
kind: TrainerOverride
metadata: {name: all-nodes}
spec: {scope: AllNodes}
---
apiVersion: podwright.dev/v1
kind: PolicyException
metadata: {name: legacy}
spec:
  policies: [{kind: ImagePolicy, name: mirror}]
  match: {namespaces: [legacy]}
  images: [quay.test/acme]
  reason: migration
  expiresAt: "2999-01-01T00:00:00Z"
---
apiVersion: podwright.dev/v1
kind: CuratedImage
metadata: {name: trainer}
spec:
  image: mirror.test/team/trainer:stable
  requiredCommand: train
  prepull: {nodeSelector: {pool: a100}}
---
apiVersion: podwright.dev/v1
kind: NodeHealthPolicy
metadata: {name: gpus}
spec:
  nodeSelector: {pool: a100}
  maxTaintedNodes: 2
  problemDetector: {conditions: [GPUMissing]}

apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: mirror}
spec:
  priority: 5
  message: Ask the platform team.
  allow: [mirror.test]
  allowBundles: [code.test]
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
  message: Ask the platform team.
---
apiVersion: podwright.dev/v1
kind: TrainerOverride
metadata: {name: all-nodes}
spec: {scope: AllNodes, message: Ask the platform team.}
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
  evict: {after: 5m, resources: [nvidia.com/gpu]}
  check:
    retryInterval: 9999d
    template:
      spec:
        containers: [{name: check, image: "mirror.test/gpu-check@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}]
---
apiVersion: podwright.dev/v1
kind: NodeHealthPolicy
metadata: {name: strict}
spec:
  nodeSelector: {pool: h100}
  problemDetector: {conditions: [GPUMissing]}
  quarantine: {taints: 1, within: 9999d}
---
apiVersion: podwright.dev/v1
kind: NodeWarmup
metadata: {name: a100}
spec:
  nodeSelector: {pool: a100}
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  startupTaint: example.com/starting
  check: true
  timeout: 9999d
  waitingJobs:
    match: {namespaces: [research]}
    maxImages: 2
    maxNodes: 3
    maxImageSize: 30Gi
---
apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: signed}
spec:
  match: {namespaces: [production]}
  rewrite: [{from: quay.test, to: mirror.test/quay, fallbacks: [spare.test/quay]}]
  mustExist: true
  endOfLife: Deny
  placeholders: [later]
  verify:
  - images: [mirror.test/team]
    signatureSource: {from: mirror.test/team, to: signatures.test/team}
    cosign:
      publicKeys:
      - |
        -----BEGIN PUBLIC KEY-----
        MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEKThG9aIyLf3VK4d5c4dguTXAht7e
        MhfaLJ+8SzQy7U9F/e5UqbuqKlQgJaHeKzgaTIcpKVxtU3EggoLS2y812w==
        -----END PUBLIC KEY-----
  - images: [mirror.test/quay]
    notation:
      subjects: ["O=Acme,CN=Acme Signing"]
      roots: &root |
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
      timestampRoots: *root
---
apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: pool}
spec:
  match: {namespaces: [team-a]}
  message: Ask the platform team.
  when: {resources: [nvidia.com/gpu], images: [mirror.test]}
  onNodes: {pool: a100}
  replaces: [greet]
  initContainers: [setup]
  files: [{name: site, configMap: site}, {name: keys, secret: keys, optional: true}]
  logTiming: true
  script: |
    export GREETING="$(cat "$PODWRIGHT_FILES/site/greeting")"
---
apiVersion: podwright.dev/v1
kind: NamespaceHook
metadata: {name: team, namespace: team-a}
spec:
  priority: -1
  timeoutSeconds: 60
  script: |
    export GREETING="$GREETING and the team"

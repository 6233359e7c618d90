apiVersion: podwright.dev/v1
kind: TrainerOverride
metadata: {name: platform}
spec: {image: 'corp.example/platform:1'}
---
apiVersion: podwright.dev/v1
kind: ImagePolicy
metadata: {name: pin}
spec: {pinDigest: true}
---
apiVersion: podwright.dev/v1
kind: StartupHook
metadata: {name: setup}
spec: {script: export READY=1}
---
apiVersion: podwright.dev/v1
kind: PodDefaults
metadata: {name: team}
spec:
  podConfig:
    metadata:
      labels: {team: vision}
    spec:
      containers:
      - name: '*'
        env:
        - {name: HF_HOME, value: /cache}
  locked: [metadata.labels.team, 'spec.containers[*].env[HF_HOME]']

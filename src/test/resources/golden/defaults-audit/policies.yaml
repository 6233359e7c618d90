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
  mode: Audit

# Gives every pod the pull secret registry-credentials, which each namespace must have.
apiVersion: podwright.dev/v1
kind: PodDefaults
metadata:
  name: pull-secret
spec:
  podConfig:
    spec:
      imagePullSecrets:
      - name: registry-credentials

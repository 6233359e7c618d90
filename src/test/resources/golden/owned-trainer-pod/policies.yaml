apiVersion: podwright.dev/v1
kind: TrainerOverride
metadata: {name: nodes}
spec: {scope: AllNodes}

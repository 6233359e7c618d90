apiVersion: v1
kind: Namespace
metadata:
  name: research
  labels: {tier: prod}

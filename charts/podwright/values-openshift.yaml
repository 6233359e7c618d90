# For OpenShift. See docs/reference/managed-clusters.md.
leaveUserUnset: true

webhook:
  exemptNamespaces: [kube-system, kube-node-lease, kube-public, openshift, openshift-*]

# The API server runs on the control plane nodes' own network.
networkPolicy:
  enabled: true
  apiServer:
  - namespaceSelector: {matchLabels: {policy-group.network.openshift.io/host-network: ""}}

# For a private cluster of Google Kubernetes Engine. See docs/reference/managed-clusters.md.
webhook:
  # The control plane's firewall rule opens only 443 and this port.
  port: 10250
  exemptNamespaces: [kube-system, kube-node-lease, kube-public, gke-managed-*, gke-gmp-system, gmp-system]

# Most clusters call webhooks through the Konnectivity agents. If yours calls them directly, add its
# control plane's range as an ipBlock.
networkPolicy:
  enabled: true
  apiServer:
  - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
    podSelector: {matchLabels: {k8s-app: konnectivity-agent}}

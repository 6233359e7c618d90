# For Azure Kubernetes Service. See docs/tasks/platform/install-on-aks.md.
webhook:
  # The chart turns AKS's admissions enforcer off for Podwright, so AKS's own namespaces are listed
  # here. Remove those that your cluster lacks if tenants can choose their namespaces' names.
  exemptNamespaces:
  - kube-system
  - kube-node-lease
  - kube-public
  - aks-command
  - aks-istio-egress
  - aks-istio-ingress
  - aks-istio-system
  - app-routing-system
  - calico-system
  - gatekeeper-system
  - tigera-operator

# The control plane calls webhooks through the Konnectivity agents. With API Server VNet Integration
# it calls them directly, so add that subnet as an ipBlock.
networkPolicy:
  enabled: true
  apiServer:
  - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
    podSelector: {matchLabels: {app: konnectivity-agent}}

# Podwright may run in a system pool that is reserved for critical add-ons.
tolerations:
- {key: podwright.dev/unhealthy, operator: Exists, effect: NoSchedule}
- {key: CriticalAddonsOnly, operator: Exists}

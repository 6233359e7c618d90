# For Amazon EKS with an overlay network, such as Calico's or Cilium's, whose pods the control plane
# cannot reach. See docs/reference/managed-clusters.md.
#
# No NetworkPolicy covers a pod on the node's network, so tenants' pods can call the webhook unless
# your network plugin's host firewall stops them.
webhook:
  hostNetwork: true
  # They must be free on each node. Open the first to the cluster's security group.
  port: 10260
  healthPort: 10261
  exemptNamespaces: [kube-system, kube-node-lease, kube-public, calico-system, calico-apiserver, tigera-operator]

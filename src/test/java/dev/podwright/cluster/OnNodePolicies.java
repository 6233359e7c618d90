package dev.podwright.cluster;

/** For tests of what the controller does to nodes, with the chart's optional rights. */
@Installed(OnNodePolicies.ALL_ON)
abstract class OnNodePolicies extends OnInstallation {
  static final String STARTING = "startup-taint.cluster-autoscaler.kubernetes.io/podwright";
  static final String UNHEALTHY =
      "status-taint.cluster-autoscaler.kubernetes.io/podwright-unhealthy";
  static final String PREPULL = OnCuratedImages.PREPULL;
  static final String ALL_ON =
      "--set=hooks.onNodes=true,nodeHealth.evict=true,nodeWarmup.waitingJobs=true"
          + ",nodeHealth.taint="
          + UNHEALTHY
          + ",nodeWarmup.startupTaints={"
          + STARTING
          + "}";

  final NodePolicies nodePolicies = new NodePolicies(this);
}

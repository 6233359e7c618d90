package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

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

  /** Applies a policy of a kind that has no {@code match}, and gives its name for kubectl. */
  String applyClusterWide(String kind, String spec) {
    ObjectNode policy = Yaml.object(Yaml.policy(kind, policyName("own"), spec));
    Meta.setLabel(policy, LABEL, namespace);
    send(policy, "apply").ok();
    return kind.toLowerCase(Locale.ROOT) + "/" + policyName("own");
  }

  List<String> taintsOf(String node) {
    return get("node/" + node).at("/spec/taints").findValuesAsString("key");
  }

  /** Waits for an Event about an object, and gives all of that object's. */
  String awaitEvent(String in, String object, String... words) {
    Supplier<String> events = () -> cluster.kubectl("events", "-n", in, "--for=" + object).ok();
    TestCluster.eventually(() -> assertThat(events.get()).contains(words));
    return events.get();
  }

  static ObjectNode suspendedJob(String name, ObjectNode pod) {
    ObjectNode job = Yaml.workload("Job", pod);
    job.withObject("/metadata").put("name", name);
    job.withObject("/spec").put("suspend", true);
    Yaml.spec(job).put("restartPolicy", "Never");
    return job;
  }

  List<JsonNode> pullPods() {
    return cluster.api().list(PREPULL, "pods", "labelSelector=podwright.dev/waiting-jobs");
  }

  /** A NodeHealthPolicy's check, which runs this under sh. */
  String check(String script, String resources) {
    return """
        check:
          retryInterval: 2s
          template:
            spec:
              terminationGracePeriodSeconds: 1
              securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
              containers:
              - name: check
                image: %s
                command: [sh, -c, '%s']
                resources: %s
                securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        """
        .formatted(images.shell(), script, resources);
  }

  void setCondition(String node, String type, boolean holds) {
    cluster
        .kubectl(
            "patch",
            "node",
            node,
            "--subresource=status",
            "-p",
            Yaml.object(
                    holds
                        ? "status: {conditions: [{type: %s, status: 'True', message: 7 of 8, lastTransitionTime: '%s'}]}"
                            .formatted(type, Instant.now().truncatedTo(ChronoUnit.SECONDS))
                        : "status: {conditions: [{type: %s, $patch: delete}]}".formatted(type))
                .toString())
        .ok();
  }
}

package dev.podwright.nodehealth;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.Watch;
import dev.podwright.reconcile.Events;
import dev.podwright.reconcile.PodStatuses;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Creates, follows and removes the Jobs that test nodes. */
final class CheckRunner {
  private static final String NAMESPACE = NodeHealthController.NAMESPACE;

  private final Cluster cluster;
  private final Events events;
  private final Watch jobs;
  private final Watch pods;

  CheckRunner(Cluster cluster, Events events) {
    this.cluster = cluster;
    this.events = events;
    Function<JsonNode, String> nodeOf = object -> Meta.annotation(object, CheckJob.NODE);
    this.jobs = new Watch(cluster, CheckJob.JOBS, nodeOf).in(NAMESPACE).selecting(CheckJob.LABEL);
    this.pods = new Watch(cluster, Resource.PODS, nodeOf).in(NAMESPACE).selecting(CheckJob.LABEL);
  }

  /** Their keys are nodes' names. */
  Stream<Watch> watches() {
    return Stream.of(jobs, pods);
  }

  boolean hasJobs(String node) {
    return !jobs.withKey(node).isEmpty();
  }

  /** Read afresh, so that none is created twice. */
  Optional<JsonNode> job(String name) {
    return Cluster.await(cluster.get(Cluster.path(CheckJob.JOBS, NAMESPACE, name)));
  }

  Optional<CheckJob.Result> result(JsonNode job) {
    return CheckJob.result(
        job,
        () ->
            Cluster.await(
                cluster.list(
                    Cluster.path(Resource.PODS, NAMESPACE)
                        + "?labelSelector="
                        + Cluster.path(CheckJob.LABEL + "=" + Meta.name(job)),
                    any -> true)));
  }

  void create(JsonNode node, String job, SavedRules policy) {
    try {
      Cluster.await(
          cluster.create(
              Cluster.path(CheckJob.JOBS, NAMESPACE),
              CheckJob.build(
                  job, Meta.name(node), policy.object(), policy.rules().check().orElseThrow()),
              warning ->
                  events.tell(
                      NodeHealthController.POLICIES,
                      policy.object(),
                      Events.Type.Warning,
                      "CheckTemplate",
                      "spec.check.template: " + warning)));
    } catch (ApiException e) {
      if (Set.of(400, 403, 422).contains(ApiException.statusOf(e))) {
        warn(
            node,
            "CheckNotRun",
            "The check "
                + job
                + " was refused: "
                + e.words()
                + ". Mend spec.check.template of "
                + policy.rules().id()
                + ".");
      }
      throw e;
    }
  }

  void tellWhyItWaits(JsonNode node, String job) {
    pods.withKey(Meta.name(node)).stream()
        .filter(pod -> Meta.label(pod, CheckJob.LABEL).equals(job))
        .flatMap(pod -> PodStatuses.whyItWaits(pod).stream())
        .forEach(
            why -> warn(node, "CheckWaiting", "The check " + job + " has not started. " + why));
  }

  void removeAllBut(String node, String kept) {
    for (JsonNode job : jobs.withKey(node)) {
      if (!Meta.name(job).equals(kept) && !Meta.isBeingDeleted(job)) {
        Cluster.await(cluster.delete(CheckJob.JOBS, job, "uid"));
      }
    }
  }

  private void warn(JsonNode node, String reason, String note) {
    events.tell(NodeHealthController.NODES, node, Events.Type.Warning, reason, note);
  }
}

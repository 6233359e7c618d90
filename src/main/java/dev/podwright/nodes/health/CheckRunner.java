package dev.podwright.nodes.health;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Edits;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.PodStatuses;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Creates, follows and removes the Jobs that test nodes. */
final class CheckRunner {
  private static final String NAMESPACE = NodeHealthPolicy.NAMESPACE;

  private final Cluster cluster;
  private final EventRecorder events;
  private final List<String> startupTaints;
  private final JsonWatch jobs;
  private final JsonWatch pods;

  CheckRunner(Cluster cluster, EventRecorder events, List<String> startupTaints) {
    this.startupTaints = startupTaints;
    this.cluster = cluster;
    this.events = events;
    Function<JsonNode, String> nodeOf = object -> Meta.annotation(object, CheckJob.NODE);
    this.jobs =
        new JsonWatch(cluster, CheckJob.JOBS, nodeOf)
            .in(NAMESPACE)
            .selecting(CheckJob.LABEL)
            .keeping(CheckRunner::trim);
    this.pods =
        new JsonWatch(cluster, Resource.PODS, nodeOf)
            .in(NAMESPACE)
            .selecting(CheckJob.LABEL)
            .keeping(CheckRunner::trim);
  }

  /** Of a Job or its pod. The resourceVersion stays, so that every change is reported. */
  private static ObjectNode trim(ObjectNode object) {
    ObjectNode metadata =
        Edits.objectAt(object.retain("metadata", "status"), "metadata")
            .retain(
                "name",
                "namespace",
                "uid",
                "resourceVersion",
                "deletionTimestamp",
                "labels",
                "annotations");
    Edits.objectAt(metadata, "labels").retain(CheckJob.LABEL);
    Edits.objectAt(metadata, "annotations").retain(CheckJob.NODE);
    PodStatuses.trimStatus(object);
    return object;
  }

  /** Their keys are nodes' names. */
  Stream<JsonWatch> watches() {
    return Stream.of(jobs, pods);
  }

  /** As the watch shows them. */
  List<JsonNode> jobsOf(String node) {
    return jobs.withKey(node);
  }

  /** A running check's Job is read from the API server, so that it is never created twice. */
  NodeHealthPlanner.CheckJobs observe(String node, NodeState.CheckState state) {
    Optional<JsonNode> current =
        state.isRunning()
            ? Cluster.await(cluster.get(Cluster.path(CheckJob.JOBS, NAMESPACE, state.job())))
            : Optional.empty();
    return new NodeHealthPlanner.CheckJobs(
        current, current.flatMap(this::result), jobsOf(node), pods.withKey(node));
  }

  void apply(JsonNode node, NodePlan.Action action) {
    if (action instanceof NodePlan.CreateCheck create) {
      create(node, create.job(), create.policy());
    } else if (action instanceof NodePlan.DeleteCheck delete) {
      Cluster.await(cluster.delete(CheckJob.JOBS, delete.job(), "uid"));
    } else if (action instanceof NodePlan.WarnOfWaitingCheck warn) {
      events.record(Resource.NODES, node, warn.event());
    }
  }

  private Optional<CheckJob.Result> result(JsonNode job) {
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

  private void create(JsonNode node, String job, HealthPolicy policy) {
    try {
      Cluster.await(
          cluster.create(
              Cluster.path(CheckJob.JOBS, NAMESPACE),
              CheckJob.build(
                  job,
                  Meta.name(node),
                  policy.object(),
                  policy.rules().check().orElseThrow(),
                  startupTaints),
              warning ->
                  events.record(
                      HealthPolicy.RESOURCE,
                      policy.object(),
                      PlannedEvent.warning("CheckTemplate", "spec.check.template: " + warning))));
    } catch (ApiException e) {
      if (Set.of(400, 403, 422).contains(ApiException.statusOf(e))) {
        events.record(
            Resource.NODES,
            node,
            PlannedEvent.warning(
                "CheckNotRun",
                "The check "
                    + job
                    + " was refused: "
                    + e.words()
                    + ". Correct spec.check.template of "
                    + policy.rules().id()
                    + "."));
      }
      throw e;
    }
  }
}

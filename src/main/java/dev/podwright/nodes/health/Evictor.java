package dev.podwright.nodes.health;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells the workloads on a faulty node what has happened, and evicts their pods. */
record Evictor(Cluster cluster, WorkloadKinds kinds, EventRecorder events, MeterRegistry metrics) {
  private static final Logger LOG = LoggerFactory.getLogger(Evictor.class);
  private static final int MAX_OWNERS = 4;

  /** Returns whether a pod has to be tried again. */
  boolean clear(JsonNode node, NodePlan.ClearNode order) {
    String cause =
        "Node "
            + Meta.name(node)
            + " has a hardware fault, seen at "
            + order.fault().since()
            + ": "
            + order.fault().name()
            + ".";
    List<JsonNode> pods =
        Cluster.await(
            cluster.list(
                Cluster.path(Resource.PODS, "")
                    + "?fieldSelector=spec.nodeName%3D"
                    + Cluster.path(Meta.name(node)),
                pod -> GpuPods.isAffected(pod, order)));
    boolean someStay = false;
    for (JsonNode pod : pods) {
      tell(
          pod,
          PlannedEvent.warning(
              "NodeFault",
              cause
                  + " A failure there is likely not due to your code. Pods that still use its GPUs at "
                  + order.due()
                  + " are evicted."));
      if (order.isDue() && GpuPods.isRunning(pod)) {
        someStay |= !evict(node, pod, cause);
      }
    }
    return someStay;
  }

  /** Through the eviction API, so that disruption budgets and a Job's podFailurePolicy apply. */
  private boolean evict(JsonNode node, JsonNode pod, String cause) {
    String name = Meta.namespace(pod) + "/" + Meta.name(pod);
    ObjectNode eviction = Json.object().put("apiVersion", "policy/v1").put("kind", "Eviction");
    eviction
        .putObject("metadata")
        .put("name", Meta.name(pod))
        .put("namespace", Meta.namespace(pod));
    eviction.withObject("/deleteOptions/preconditions").put("uid", Meta.uid(pod));
    try {
      Cluster.await(
          cluster.create(
              Cluster.path(Resource.PODS, Meta.namespace(pod), Meta.name(pod), "eviction"),
              eviction));
    } catch (ApiException e) {
      if (Set.of(404, 409).contains(ApiException.statusOf(e))) {
        return true;
      }
      var blocked =
          PlannedEvent.warning(
              "EvictionBlocked",
              "The pod " + name + " cannot be evicted from its faulty node: " + e.words());
      events.record(Resource.NODES, node, blocked);
      events.record(Resource.PODS, pod, blocked);
      return false;
    }
    LOG.info("Node {}: evicted the pod {}", Meta.name(node), name);
    metrics.counter("podwright.node.health.steps", "step", "Evicted").increment();
    events.record(
        Resource.NODES,
        node,
        PlannedEvent.warning("Evicted", "The pod " + name + " was evicted. " + cause));
    tell(
        pod,
        PlannedEvent.warning(
            "EvictedFromFaultyNode", "The pod " + Meta.name(pod) + " was evicted. " + cause));
    return true;
  }

  /** The pod may soon be gone, and a researcher looks at the workload that they submitted. */
  private void tell(JsonNode pod, PlannedEvent event) {
    events.record(Resource.PODS, pod, event);
    JsonNode object = pod;
    for (int depth = 0; depth < MAX_OWNERS; depth++) {
      Optional<Owner> owner = Owner.of(object);
      Optional<WorkloadKind> kind =
          owner.flatMap(found -> kinds.find(Resource.groupOf(found.apiVersion()), found.kind()));
      Optional<JsonNode> next =
          kind.flatMap(known -> read(known, Meta.namespace(pod), owner.orElseThrow()));
      if (next.isEmpty()) {
        return;
      }
      object = next.get();
      events.record(kind.orElseThrow().resource(), object, event);
    }
  }

  /** An Event is never worth holding up an eviction for. */
  private Optional<JsonNode> read(WorkloadKind kind, String namespace, Owner owner) {
    try {
      return Cluster.await(cluster.get(Cluster.path(kind.resource(), namespace, owner.name())))
          .filter(found -> Meta.uid(found).equals(owner.uid()));
    } catch (ApiException e) {
      return Optional.empty();
    }
  }
}

package dev.podwright.nodes.health;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.PodStatus;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Scope;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Tells the workloads on a faulty node what has happened, and evicts their pods. */
record Evictor(ControllerContext context, WorkloadKinds kinds) {
  private static final Logger LOG = LoggerFactory.getLogger(Evictor.class);

  /** A pod, or one of the workloads above it. */
  private record Owned(Resource resource, ObjectRef ref, Optional<Owner> owner) {
    static Owned of(Resource resource, JsonNode object) {
      return new Owned(resource, ObjectRef.of(object), Owner.of(object));
    }
  }

  private record GpuPod(Owned object, boolean isRunning) {
    static GpuPod of(JsonNode pod) {
      boolean isRunning = !PodStatus.of(pod).hasEnded() && !Meta.isBeingDeleted(pod);
      return new GpuPod(Owned.of(Resource.PODS, pod), isRunning);
    }
  }

  /** Returns whether a pod has to be tried again. */
  boolean carryOut(ObjectRef node, Eviction eviction) {
    String cause =
        "Node %s has a hardware fault, seen at %s: %s."
            .formatted(node.name(), eviction.fault().since(), eviction.fault().name());
    String warning =
        "%s A failure there is likely not due to your code. Pods that still use its GPUs at %s are evicted."
            .formatted(cause, eviction.due());
    Scope onNode = Scope.all(Resource.PODS).where("spec.nodeName=" + node.name());
    List<GpuPod> pods =
        context
            .api()
            .listSome(onNode, pod -> Optional.of(pod).filter(eviction::affects).map(GpuPod::of));
    boolean someStay = false;
    for (GpuPod pod : pods) {
      tell(pod.object(), PlannedEvent.warning("NodeFault", warning));
      if (eviction.isDue() && pod.isRunning()) {
        someStay |= !evict(node, pod.object(), cause);
      }
    }
    return someStay;
  }

  /** Through the eviction API, so that disruption budgets and a Job's podFailurePolicy apply. */
  private boolean evict(ObjectRef node, Owned pod, String cause) {
    EventRecorder events = context.events();
    try {
      context.api().evict(pod.ref());
    } catch (ApiException e) {
      if (ApiException.statusOf(e) == 404 || e.isConflict()) {
        return true; // The pod is gone already.
      }
      String note =
          "The pod " + pod.ref() + " cannot be evicted from its faulty node: " + e.words();
      events.record(Resource.NODES, node, PlannedEvent.warning("EvictionBlocked", note));
      events.record(Resource.PODS, pod.ref(), PlannedEvent.warning("EvictionBlocked", note));
      return false;
    }
    LOG.info("Node {}: evicted the pod {}", node.name(), pod.ref());
    context.metrics().counter("podwright.node.health.steps", "step", "Evicted").increment();
    String evicted = " was evicted. " + cause;
    events.record(
        Resource.NODES, node, PlannedEvent.warning("Evicted", "The pod " + pod.ref() + evicted));
    tell(
        pod,
        PlannedEvent.warning("EvictedFromFaultyNode", "The pod " + pod.ref().name() + evicted));
    return true;
  }

  /** The pod may soon be gone, and a researcher looks at the workload that they submitted. */
  private void tell(Owned pod, PlannedEvent event) {
    Stream.concat(Stream.of(pod), Owner.chain(pod, this::ownerOf))
        .forEach(object -> context.events().record(object.resource(), object.ref(), event));
  }

  private Optional<Owned> ownerOf(Owned object) {
    return object.owner().flatMap(owner -> read(object.ref().namespace(), owner));
  }

  private Optional<Owned> read(String namespace, Owner owner) {
    try {
      return kinds
          .ofOwner(owner)
          .map(WorkloadKind::resource)
          .flatMap(
              kind -> context.api().get(kind, namespace, owner).map(json -> Owned.of(kind, json)));
    } catch (ApiException e) {
      return Optional.empty(); // An Event is never worth delaying an eviction for.
    }
  }
}

package dev.podwright.nodes.health;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Globs;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Scheduling;
import dev.podwright.k8s.reconcile.PodStatuses;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Which pods of a faulty node are told of the fault, and which are evicted. */
final class GpuPods {
  /** A fault can end a pod before the controller has heard of it. */
  private static final Duration BEFORE_THE_REPORT = Duration.ofMinutes(1);

  private GpuPods() {}

  /** A pod that comes later has tolerated the taint, and evicting it would only bring it back. */
  static boolean isAffected(JsonNode pod, NodePlan.ClearNode order) {
    JsonNode spec = pod.path("spec");
    List<String> gpus = order.policy().rules().evict().orElseThrow().resources();
    Instant started =
        Json.instant(pod.at("/status/startTime"))
            .or(() -> Json.instant(pod.at("/metadata/creationTimestamp")))
            .orElse(Instant.EPOCH);
    return (!spec.path("resourceClaims").isEmpty()
            || Scheduling.largestRequests(spec).keySet().stream()
                .anyMatch(name -> Globs.anyMatches(gpus, name)))
        && Owner.of(pod)
            .filter(owner -> Set.of("DaemonSet", "Node").contains(owner.kind()))
            .isEmpty()
        && !Meta.namespace(pod).equals(NodeHealthPolicy.NAMESPACE)
        && started.isBefore(order.due())
        && (!PodStatuses.hasEnded(pod)
            || failedSince(pod, order.fault().since().minus(BEFORE_THE_REPORT)));
  }

  static boolean isRunning(JsonNode pod) {
    return !PodStatuses.hasEnded(pod) && !Meta.isBeingDeleted(pod);
  }

  private static boolean failedSince(JsonNode pod, Instant time) {
    return CheckJob.failedContainers(pod)
        .flatMap(container -> Json.instant(container.at("/state/terminated/finishedAt")).stream())
        .anyMatch(time::isBefore);
  }
}

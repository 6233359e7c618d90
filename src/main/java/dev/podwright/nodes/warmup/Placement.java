package dev.podwright.nodes.warmup;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Node;
import dev.podwright.k8s.Quantities;
import dev.podwright.k8s.Scheduling;
import dev.podwright.k8s.Taint;
import dev.podwright.workload.PodTemplate;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * Where the pods of one template could run.
 *
 * @param spec the fields of {@link Scheduling#placementOf}
 * @param isQueued whether the workload is in a Kueue queue. Kueue may add tolerations on admission
 */
record Placement(JsonNode spec, Map<String, BigDecimal> requests, boolean isQueued) {
  /** A larger one is no real job's, and the controller holds one for each template. */
  private static final int MAX_BYTES = 16_384;

  static Optional<Placement> of(PodTemplate pod, JsonNode workload) {
    var placement =
        new Placement(
            Scheduling.placementOf(pod.spec()),
            Scheduling.largestRequests(pod.spec()),
            !Meta.label(workload, "kueue.x-k8s.io/queue-name").isEmpty());
    return Optional.of(placement).filter(found -> found.toString().length() <= MAX_BYTES);
  }

  /** A cluster may let a pod tolerate the taint that is named after a device which it asks for. */
  boolean fits(Node node, List<String> startupTaints) {
    Predicate<Taint> isTolerated =
        taint ->
            requests.containsKey(taint.key())
                || startupTaints.contains(taint.key())
                || taint.isToleratedBy(spec.path("tolerations"));
    return Scheduling.selects(spec, node)
        && requests.keySet().stream().allMatch(resource -> hasEnough(node, resource))
        && (isQueued || node.hardTaints().allMatch(isTolerated));
  }

  private boolean hasEnough(Node node, String resource) {
    return Quantities.parse(node.allocatable().getOrDefault(resource, ""))
        .filter(amount -> amount.compareTo(requests.get(resource)) >= 0)
        .isPresent();
  }
}

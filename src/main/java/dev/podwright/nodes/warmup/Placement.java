package dev.podwright.nodes.warmup;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Node;
import dev.podwright.k8s.Quantities;
import dev.podwright.k8s.Scheduling;
import dev.podwright.workload.PodTemplate;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Where the pods of one template could run.
 *
 * @param spec the fields of {@link Scheduling#placementOf}
 * @param isQueued whether Kueue holds the workload. It may add tolerations when it admits it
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
  boolean fits(JsonNode node, List<String> startupTaints) {
    return Scheduling.selects(spec, Node.of(node))
        && requests.entrySet().stream()
            .allMatch(
                request ->
                    Quantities.parse(node.at("/status/allocatable").path(request.getKey()))
                        .filter(amount -> amount.compareTo(request.getValue()) >= 0)
                        .isPresent())
        && (isQueued
            || Node.of(node)
                .hardTaints()
                .allMatch(
                    taint ->
                        requests.containsKey(taint.key())
                            || startupTaints.contains(taint.key())
                            || taint.isToleratedBy(spec.path("tolerations"))));
  }
}

package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.engine.PodReview;
import dev.podwright.policy.Applied;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/**
 * The debug containers that an update adds to a pod. They get what is locked for all containers, so
 * that none is a way around a lock.
 *
 * @param pod a view of the pod in which they are the only containers. A change to them changes the
 *     real pod
 */
record DebugContainers(PodTemplate pod, List<MergedDefaults.Default> locks) {
  /** Kubernetes allows a debug container no ports, probes or resources. */
  private static final Set<String> FIELDS =
      Set.of("env", "envFrom", "securityContext", "volumeMounts", "imagePullPolicy", "workingDir");

  static Optional<DebugContainers> addedIn(
      PodReview review, Supplier<List<Applied<CompiledPodDefaults>>> policies) {
    Set<String> stored =
        review.stored().map(pod -> pod.containersByName().keySet()).orElse(Set.of());
    List<ObjectNode> added =
        review.pod().containers(Container.Role.DEBUG).stream()
            .filter(container -> !stored.contains(container.name()))
            .map(Container::node)
            .toList();
    if (added.isEmpty() || review.stored().isEmpty()) {
      return Optional.empty();
    }
    ObjectNode view = Json.object();
    ObjectNode spec = view.putObject("spec").setAll(review.pod().spec());
    spec.without(List.of("initContainers", "ephemeralContainers"))
        .putArray("containers")
        .addAll(added);
    PodTemplate pod = PodTemplate.of(view);
    List<MergedDefaults.Default> locks =
        MergedDefaults.merge(policies.get(), pod, review.budget()).stream()
            .filter(next -> next.locked() && next.forAllContainers())
            .filter(next -> next.field().steps().get(1).field().equals("containers"))
            .filter(next -> FIELDS.contains(next.field().steps().get(2).field()))
            .filter(next -> !next.value().has("subPath") && !next.value().has("subPathExpr"))
            .toList();
    return Optional.of(new DebugContainers(pod, locks));
  }
}

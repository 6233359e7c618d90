package dev.podwright.bundle.controller;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.base.json.Edits;
import dev.podwright.k8s.Meta;
import dev.podwright.kube.Statuses;
import dev.podwright.reconcile.PlannedEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Decides which pods may lose their scheduling gate, because their bundle is staged. It writes
 * nothing.
 */
final class GatePlanner {
  private static final int MAX_PODS_WARNED = 20;

  sealed interface Action {}

  record RemoveGate(JsonNode pod) implements Action {}

  record WarnPod(JsonNode pod, PlannedEvent event) implements Action {}

  /** For a bundle that came with its workload from another cluster. */
  record CreateBundle(BundleRef bundle, List<JsonNode> waitingPods) implements Action {}

  /**
   * The objects of one namespace and one digest.
   *
   * @param liveBundles asks the API server for the SourceBundles of a file. The controller's watch
   *     may be behind the webhook's
   */
  record Observed(
      List<JsonNode> bundles,
      List<JsonNode> pods,
      Function<BundleRef, List<JsonNode>> liveBundles) {}

  private GatePlanner() {}

  static List<Action> plan(Observed observed) {
    return observed.pods().stream()
        .filter(pod -> indexOfGate(pod) >= 0 && !Meta.isBeingDeleted(pod))
        .collect(
            Collectors.groupingBy(
                BundleConsumers::bundleOf, LinkedHashMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .flatMap(
            group ->
                group
                    .getKey()
                    .map(wanted -> plan(observed, wanted, group.getValue()))
                    .orElseGet(() -> removeGates(group.getValue())))
        .toList();
  }

  static boolean stages(JsonNode bundle, BundleRef wanted) {
    return BundleRef.of(bundle.path("spec")).isSameFile(wanted);
  }

  /** Negative when the pod does not have Podwright's gate. */
  static int indexOfGate(JsonNode pod) {
    return Edits.indexOfNamed(pod.path("spec").path("schedulingGates"), BundleRef.GATE);
  }

  private static Stream<Action> plan(Observed observed, BundleRef wanted, List<JsonNode> waiting) {
    List<JsonNode> watched =
        observed.bundles().stream().filter(bundle -> stages(bundle, wanted)).toList();
    List<JsonNode> bundles = watched.isEmpty() ? observed.liveBundles().apply(wanted) : watched;
    if (bundles.isEmpty()) {
      // When nothing will ever stage it, the pod's init container explains that. A gate would not.
      return wanted.travels() ? Stream.of(new CreateBundle(wanted, waiting)) : removeGates(waiting);
    }
    if (bundles.stream().anyMatch(bundle -> Phase.of(bundle) == Phase.Ready)) {
      return removeGates(waiting);
    }
    if (bundles.stream().anyMatch(bundle -> Phase.of(bundle) != Phase.Failed)) {
      return Stream.empty();
    }
    JsonNode failed = bundles.get(0);
    var event =
        PlannedEvent.warning(
            "SourceBundleNotStaged",
            "The pod waits for SourceBundle "
                + Meta.name(failed)
                + ". "
                + requireNonNullElse(
                    Statuses.read(failed, SourceBundleStatus.class).message(), ""));
    return waiting.stream().limit(MAX_PODS_WARNED).map(pod -> new WarnPod(pod, event));
  }

  private static Stream<Action> removeGates(List<JsonNode> pods) {
    return pods.stream().map(RemoveGate::new);
  }
}

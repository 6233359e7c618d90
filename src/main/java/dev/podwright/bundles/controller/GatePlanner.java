package dev.podwright.bundles.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.UrlSecrets;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.reconcile.PlannedEvent;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Decides which pods may lose their scheduling gate, because their bundle is staged. It writes
 * nothing.
 */
final class GatePlanner {
  private static final int MAX_PODS_WARNED = 20;
  private static final String DIGEST_IS_FIXED =
      "This pod's digest was fixed when its workload was submitted. To use another digest, delete the workload and submit it again.";

  sealed interface Action {}

  record RemoveGate(JsonNode pod) implements Action {}

  record WarnPod(JsonNode pod, PlannedEvent event) implements Action {}

  /** For a bundle that came with its workload from another cluster. */
  record CreateBundle(BundleRef bundle, List<JsonNode> waitingPods) implements Action {}

  /**
   * Facts that cost a request. The planner asks only when the watch shows no SourceBundle for a
   * pod.
   */
  interface Queries {
    /** The controller's watch may be behind the webhook's. */
    List<JsonNode> liveBundles(BundleRef file);

    /**
     * Whether the SourceBundle that the pod names was made after its workload, with another digest.
     */
    boolean wasReplaced(JsonNode pod, BundleRef file);
  }

  /**
   * The objects of one namespace and one digest.
   *
   * @param seenBefore the files that had a SourceBundle of a user's own while these pods waited
   */
  record Observed(
      List<JsonNode> bundles, List<JsonNode> pods, Set<BundleRef> seenBefore, Queries queries) {}

  private GatePlanner() {}

  static List<Action> plan(Observed observed) {
    return WatchedPods.byBundle(observed.pods().stream().filter(GatePlanner::waits).toList())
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

  static boolean waits(JsonNode pod) {
    return indexOfGate(pod) >= 0 && !Meta.isBeingDeleted(pod);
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
    List<JsonNode> bundles = watched.isEmpty() ? observed.queries().liveBundles(wanted) : watched;
    if (bundles.isEmpty()) {
      if (observed.seenBefore().stream().anyMatch(wanted::isSameFile)
          || waiting.stream()
              .limit(MAX_PODS_WARNED)
              .allMatch(pod -> observed.queries().wasReplaced(pod, wanted))) {
        return warn(
            waiting,
            "SourceBundleGone",
            "The SourceBundle with the digest "
                + wanted.digest()
                + " was deleted. "
                + DIGEST_IS_FIXED);
      }
      // When nothing will ever stage it, the pod's init container explains that. A gate would not.
      return wanted.isFetchable()
          ? Stream.of(new CreateBundle(wanted, waiting))
          : removeGates(waiting);
    }
    if (bundles.stream().anyMatch(bundle -> Phase.of(bundle) == Phase.Ready)) {
      return removeGates(waiting);
    }
    if (bundles.stream().anyMatch(bundle -> Phase.of(bundle) != Phase.Failed)) {
      return Stream.empty();
    }
    JsonNode failed = bundles.get(0);
    String message =
        UrlSecrets.remove(
            Json.text(failed, "status", "message"), Json.text(failed, "spec", "source", "url"));
    return warn(
        waiting,
        "SourceBundleNotStaged",
        "The pod waits for SourceBundle "
            + Meta.name(failed)
            + ". "
            + message
            + (Json.text(failed, "status", "reason").equals("DigestMismatch")
                ? " " + DIGEST_IS_FIXED
                : ""));
  }

  private static Stream<Action> warn(List<JsonNode> pods, String reason, String note) {
    var event = PlannedEvent.warning(reason, note);
    return pods.stream().limit(MAX_PODS_WARNED).map(pod -> new WarnPod(pod, event));
  }

  private static Stream<Action> removeGates(List<JsonNode> pods) {
    return pods.stream().map(RemoveGate::new);
  }
}

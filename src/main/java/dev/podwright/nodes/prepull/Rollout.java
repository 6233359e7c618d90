package dev.podwright.nodes.prepull;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.CuratedImageStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.reconcile.RefusalMessage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * The progress of one image's pre-pull.
 *
 * @param daemonSet empty when there is none
 * @param failures every node that fails, by name
 */
record Rollout(
    String daemonSet,
    String reason,
    String message,
    int ready,
    int wanted,
    List<CuratedImageStatus.Failure> failures) {
  static final String DONE = "Prepulled";
  static final String OFF = "TurnedOff";
  static final String HELD_BACK = "CapReached";
  static final String NO_DIGEST = "NoDigest";
  private static final String PULLING = "Pulling";
  private static final int MAX_NAMED = 5;

  static Rollout without(String reason, String message) {
    return new Rollout("", reason, message, 0, 0, List.of());
  }

  boolean isTrouble() {
    return !Set.of(DONE, OFF, NO_DIGEST, PULLING).contains(reason);
  }

  /**
   * Reads it off the DaemonSet's own counts.
   *
   * @param refusals Events about pods that could not be created
   * @param earlier the failing nodes in the present status
   */
  static Rollout of(
      JsonNode set,
      List<FailingPod> pods,
      List<JsonNode> refusals,
      List<CuratedImageStatus.Failure> earlier) {
    JsonNode status = set.path("status");
    boolean observed = status.path("observedGeneration").longValue(-1) >= Meta.generation(set);
    int wanted = status.path("desiredNumberScheduled").intValue(0);
    int scheduled = status.path("currentNumberScheduled").intValue(0);
    int notReady = scheduled - status.path("numberReady").intValue(0);
    int ready =
        observed ? Math.max(0, status.path("updatedNumberScheduled").intValue(0) - notReady) : 0;
    String name = Meta.name(set);
    if (observed && ready >= wanted) {
      return wanted == 0
          ? new Rollout(
              name,
              "NoNodes",
              "No node is wanted. Check spec.prepull.nodeSelector and spec.prepull.tolerations.",
              0,
              0,
              List.of())
          : new Rollout(name, DONE, "Every wanted node has the image.", ready, wanted, List.of());
    }
    List<CuratedImageStatus.Failure> failures = failures(set, pods, earlier);
    Optional<String> refusal =
        refusals.stream()
            .filter(
                event ->
                    scheduled < wanted
                        && Json.text(event, "involvedObject", "uid").equals(Meta.uid(set)))
            .max(Comparator.comparing(event -> Json.text(event, "lastTimestamp")))
            .map(
                event ->
                    Text.cut(RefusalMessage.withoutObjectName(Json.text(event, "message")), 600));
    if (refusal.isPresent()) {
      return new Rollout(
          name,
          RefusalMessage.isByQuota(refusal.get()) ? "QuotaExceeded" : "PodsRefused",
          "The namespace "
              + PrepullSettings.NAMESPACE
              + " refuses the pods for "
              + Text.count(wanted - scheduled, "node", "nodes")
              + ": "
              + refusal.get(),
          ready,
          wanted,
          failures);
    }
    if (failures.isEmpty()) {
      return new Rollout(name, PULLING, "Nodes are pulling the image.", ready, wanted, failures);
    }
    String named =
        failures.stream()
            .limit(MAX_NAMED)
            .map(failure -> failure.node() + " (" + failure.reason() + ")")
            .collect(joining(", "));
    return new Rollout(
        name,
        "NodesFailing",
        "It fails on "
            + named
            + (failures.size() > MAX_NAMED ? " and " + (failures.size() - MAX_NAMED) + " more" : "")
            + ". On "
            + failures.get(0).node()
            + ": "
            + failures.get(0).message(),
        ready,
        wanted,
        failures);
  }

  /**
   * A node keeps its first message for as long as it fails for the same reason: the kubelet's
   * wording alternates.
   */
  private static List<CuratedImageStatus.Failure> failures(
      JsonNode set, List<FailingPod> pods, List<CuratedImageStatus.Failure> earlier) {
    String image = Json.text(set.at("/spec/template/spec/containers/0/image"));
    Map<String, CuratedImageStatus.Failure> byNode = new TreeMap<>();
    for (FailingPod pod : pods) {
      if (pod.image().equals(image)) {
        byNode.put(
            pod.node(),
            earlier.stream()
                .filter(
                    known -> pod.node().equals(known.node()) && pod.reason().equals(known.reason()))
                .findFirst()
                .orElseGet(
                    () -> new CuratedImageStatus.Failure(pod.node(), pod.reason(), pod.message())));
      }
    }
    return List.copyOf(byNode.values());
  }
}

package dev.podwright.prepull;

import dev.podwright.api.CuratedImage;
import dev.podwright.api.CuratedImageStatus;
import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.k8s.Meta;
import dev.podwright.reconcile.Statuses;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides whether a CuratedImage has a DaemonSet, and what its status says. */
final class PrepullPlanner {
  static final String PREPULLED = "Prepulled";
  private static final int MAX_FAILURES_LISTED = 20;

  private PrepullPlanner() {}

  /**
   * Empty when it is to have one.
   *
   * @param holders the DaemonSets that exist, the oldest first. They keep their places
   */
  static Optional<Rollout> whyNoSet(
      JsonNode object, Standing standing, List<String> holders, int cap) {
    if (cap == 0 || !object.at("/spec/prepull/enabled").booleanValue(true)) {
      return Optional.of(
          Rollout.without(
              Rollout.OFF,
              cap == 0
                  ? "Pre-pulls are turned off by the chart's prepull.maxImages."
                  : "spec.prepull.enabled is false."));
    }
    if (!standing.hasDigest()) {
      return Optional.of(Rollout.without(Rollout.NO_DIGEST, "There is no digest to pull."));
    }
    int place = holders.indexOf(PrepullSet.nameFor(Meta.name(object)));
    return (place < 0 ? holders.size() : place) < cap
        ? Optional.empty()
        : Optional.of(
            Rollout.without(
                Rollout.HELD_BACK,
                "Other images have all "
                    + cap
                    + " pre-pull slots. Pods are still pinned. Turn off another image's pre-pull, or raise the chart's prepull.maxImages."));
  }

  static JsonNode status(JsonNode object, Standing standing, Rollout rollout, Instant now) {
    JsonNode current = object.path("status");
    boolean hasSet = !rollout.daemonSet().isEmpty();
    List<PolicyStatus.Condition> conditions =
        List.of(
            standing.hasDigest()
                ? PolicyStatus.Condition.of(
                    current,
                    "Ready",
                    true,
                    "Pinned",
                    "Pods that name the tag get " + standing.digest() + ".",
                    now)
                : PolicyStatus.Condition.of(
                    current, "Ready", false, standing.reason(), standing.message(), now),
            standing.passed()
                ? PolicyStatus.Condition.of(
                    current,
                    Standing.UP_TO_DATE,
                    true,
                    "Passed",
                    "The tag's digest passed its checks.",
                    now)
                : PolicyStatus.Condition.of(
                    current,
                    Standing.UP_TO_DATE,
                    false,
                    standing.reason(),
                    standing.message(),
                    now),
            PolicyStatus.Condition.of(
                current,
                PREPULLED,
                rollout.reason().equals(Rollout.DONE),
                rollout.reason(),
                rollout.message(),
                now));
    return Statuses.json(
        new CuratedImageStatus(
            Meta.generation(object),
            Meta.annotation(object, CuratedImage.REFRESH),
            conditions,
            standing.passed() && rollout.isTrouble() ? rollout.reason() : standing.reason(),
            standing.image(),
            standing.resolved(),
            standing.digest(),
            standing.size(),
            rollout.daemonSet(),
            hasSet ? rollout.ready() + "/" + rollout.wanted() : null,
            hasSet ? rollout.ready() : null,
            hasSet ? rollout.wanted() : null,
            rollout.failures().stream().limit(MAX_FAILURES_LISTED).toList()));
  }

  /** The digest is kept for the day that the spec is mended. */
  static JsonNode unusable(JsonNode object, List<Problem> problems, Instant now) {
    ObjectNode status =
        object.get("status") instanceof ObjectNode current ? current.deepCopy() : Json.object();
    var ready =
        PolicyStatus.Condition.of(
            status, "Ready", false, "Unusable", Statuses.unusable(problems), now);
    status.putArray("conditions").add(Statuses.json(ready));
    status.set("observedGeneration", object.at("/metadata/generation"));
    return status.put("reason", "Unusable");
  }
}

package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.CuratedImage;
import dev.podwright.api.CuratedImageStatus;
import dev.podwright.api.PolicyStatus.Condition;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.PlannedEvent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Decides whether a CuratedImage has a DaemonSet, and what its status says. It reads no clock and
 * writes nothing.
 */
final class PrepullPlanner {
  private static final String PREPULLED = "Prepulled";
  private static final int MAX_FAILURES_LISTED = 20;

  /**
   * What the cluster and the registry show.
   *
   * @param image the CuratedImage's object
   * @param slotHolders the names of all pre-pull DaemonSets, the oldest first. They keep their
   *     slots
   * @param refusals Events about pods that the DaemonSet could not create
   */
  record Observed(
      JsonNode image,
      CompiledCuratedImage curated,
      DigestRefresher.Result checked,
      Optional<JsonNode> daemonSet,
      List<String> slotHolders,
      List<FailingPod> failingPods,
      List<JsonNode> refusals,
      List<JsonNode> limitRanges,
      Instant now) {
    DigestStatus digest() {
      return checked.digest();
    }
  }

  private PrepullPlanner() {}

  /**
   * A plan that writes the DaemonSet is followed by {@link #planAfterWrite} or {@link
   * #planAfterRefusal}.
   */
  static PrepullPlan plan(Observed observed, PrepullSettings settings) {
    Optional<Rollout> none = whyNoDaemonSet(observed, settings.maxImages());
    if (none.isPresent()) {
      return plan(observed, none.get(), observed.daemonSet().map(PrepullPlan.DeleteDaemonSet::new));
    }
    JsonNode wanted =
        new PrepullDaemonSet(
                settings,
                observed.image(),
                observed.curated().spec(),
                observed.digest().pinned(),
                observed.limitRanges())
            .build();
    JsonNode existing = observed.daemonSet().orElse(null);
    if (existing != null && PrepullDaemonSet.isCurrent(existing, wanted)) {
      return planAfterWrite(observed, existing);
    }
    return plan(
        observed,
        rolloutOf(observed, wanted),
        Optional.of(
            existing == null
                ? new PrepullPlan.CreateDaemonSet(wanted)
                : new PrepullPlan.UpdateDaemonSet(wanted)));
  }

  /** Takes its counts from the DaemonSet as the API server now has it. */
  static PrepullPlan planAfterWrite(Observed observed, JsonNode daemonSet) {
    return plan(observed, rolloutOf(observed, daemonSet), Optional.empty());
  }

  /** Pods are pinned to the digest even when the DaemonSet is refused. */
  static PrepullPlan planAfterRefusal(Observed observed, String message) {
    return plan(
        observed,
        Rollout.without(
            "DaemonSetRefused", "The DaemonSet cannot be written: " + Text.cut(message, 800)),
        Optional.empty());
  }

  /** The status for an invalid spec. It keeps the digest, for when the spec is corrected. */
  static CuratedImageStatus unusable(JsonNode image, List<Problem> problems, Instant now) {
    CuratedImageStatus old = statusOf(image);
    var ready =
        Condition.of(
            old.conditions(), "Ready", false, "Unusable", Statuses.unusable(problems), now);
    return new CuratedImageStatus(
        Meta.generation(image),
        old.observedRefresh(),
        List.of(ready),
        "Unusable",
        old.image(),
        old.resolvedImage(),
        old.digest(),
        old.size(),
        old.daemonSet(),
        old.nodes(),
        old.nodesReady(),
        old.nodesWanted(),
        old.failingNodes());
  }

  static CuratedImageStatus statusOf(JsonNode image) {
    return Statuses.read(image, CuratedImageStatus.class);
  }

  /** Whether its status says that other images have all the pre-pull slots. */
  static boolean waitsForSlot(JsonNode image) {
    return prepulled(image)
        .filter(condition -> Rollout.HELD_BACK.equals(condition.reason()))
        .isPresent();
  }

  private static Optional<Condition> prepulled(JsonNode image) {
    return Condition.find(statusOf(image).conditions(), PREPULLED);
  }

  private static PrepullPlan plan(
      Observed observed, Rollout rollout, Optional<PrepullPlan.Action> action) {
    Instant due =
        RefreshSchedule.next(
            observed.image(),
            observed.curated().refreshInterval(),
            observed.checked().lastRefresh());
    // An overdue refresh starts once the status is written, and that write queues the image again.
    return new PrepullPlan(
        status(observed.image(), observed.digest(), rollout, observed.now()),
        action,
        events(observed.image(), observed.digest(), rollout),
        Optional.of(due).filter(observed.now()::isBefore));
  }

  private static Rollout rolloutOf(Observed observed, JsonNode daemonSet) {
    return Rollout.of(
        daemonSet,
        observed.failingPods(),
        observed.refusals(),
        requireNonNullElse(statusOf(observed.image()).failingNodes(), List.of()));
  }

  private static Optional<Rollout> whyNoDaemonSet(Observed observed, int slots) {
    if (slots == 0) {
      return Optional.of(
          Rollout.without(
              Rollout.OFF, "Pre-pulls are turned off by the chart's prepull.maxImages."));
    }
    if (!observed.image().at("/spec/prepull/enabled").booleanValue(true)) {
      return Optional.of(Rollout.without(Rollout.OFF, "spec.prepull.enabled is false."));
    }
    if (!observed.digest().hasDigest()) {
      return Optional.of(Rollout.without(Rollout.NO_DIGEST, "There is no digest to pull."));
    }
    int place =
        observed.slotHolders().indexOf(PrepullDaemonSet.nameFor(Meta.name(observed.image())));
    return (place < 0 ? observed.slotHolders().size() : place) < slots
        ? Optional.empty()
        : Optional.of(
            Rollout.without(
                Rollout.HELD_BACK,
                "Other images have all "
                    + slots
                    + " pre-pull slots. Pods are still pinned. Turn off another image's pre-pull, or raise the chart's prepull.maxImages."));
  }

  static CuratedImageStatus status(
      JsonNode image, DigestStatus digest, Rollout rollout, Instant now) {
    List<Condition> current = statusOf(image).conditions();
    boolean hasDaemonSet = !rollout.daemonSet().isEmpty();
    List<Condition> conditions =
        List.of(
            digest.hasDigest()
                ? Condition.of(
                    current,
                    "Ready",
                    true,
                    "Pinned",
                    "Pods that name the tag get " + digest.digest() + ".",
                    now)
                : Condition.of(current, "Ready", false, digest.reason(), digest.message(), now),
            digest.passed()
                ? Condition.of(
                    current,
                    DigestStatus.UP_TO_DATE,
                    true,
                    "Passed",
                    "The tag's digest passed its checks.",
                    now)
                : Condition.of(
                    current,
                    DigestStatus.UP_TO_DATE,
                    false,
                    digest.reason(),
                    digest.message(),
                    now),
            Condition.of(
                current,
                PREPULLED,
                rollout.reason().equals(Rollout.DONE),
                rollout.reason(),
                rollout.message(),
                now));
    return new CuratedImageStatus(
        Meta.generation(image),
        unlessEmpty(Meta.annotation(image, CuratedImage.REFRESH)),
        conditions,
        unlessEmpty(digest.passed() && rollout.isTrouble() ? rollout.reason() : digest.reason()),
        unlessEmpty(digest.image()),
        unlessEmpty(digest.resolved()),
        unlessEmpty(digest.digest()),
        unlessEmpty(digest.size()),
        unlessEmpty(rollout.daemonSet()),
        hasDaemonSet ? rollout.ready() + "/" + rollout.wanted() : null,
        hasDaemonSet ? rollout.ready() : null,
        hasDaemonSet ? rollout.wanted() : null,
        rollout.failures().isEmpty()
            ? null
            : rollout.failures().stream().limit(MAX_FAILURES_LISTED).toList());
  }

  private static @Nullable String unlessEmpty(String text) {
    return text.isEmpty() ? null : text;
  }

  /** What is new, compared with the stored status. */
  private static List<PlannedEvent> events(JsonNode image, DigestStatus digest, Rollout rollout) {
    List<PlannedEvent> events = new ArrayList<>();
    DigestStatus before = DigestStatus.of(image);
    if (digest.hasDigest() && !digest.digest().equals(before.digest())) {
      events.add(
          PlannedEvent.normal(
              "Pinned",
              "Pods now get "
                  + digest.pinned()
                  + (before.hasDigest() ? ", in place of " + before.digest() : "")
                  + "."));
    }
    if (!digest.passed() && !digest.equals(before)) {
      events.add(
          PlannedEvent.warning(
              digest.reason(),
              digest.message()
                  + (digest.hasDigest()
                      ? " " + digest.digest() + " stays in force."
                      : " Pods are not pinned.")));
    }
    if (prepulled(image)
        .filter(condition -> rollout.message().equals(condition.message()))
        .isEmpty()) {
      if (rollout.isTrouble()) {
        events.add(PlannedEvent.warning(rollout.reason(), rollout.message()));
      } else if (rollout.reason().equals(Rollout.DONE)) {
        events.add(
            PlannedEvent.normal(
                Rollout.DONE,
                Text.count(rollout.ready(), "node has ", "nodes have ") + digest.digest() + "."));
      }
    }
    return events;
  }
}

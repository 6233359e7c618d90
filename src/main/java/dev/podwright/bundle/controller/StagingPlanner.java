package dev.podwright.bundle.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.api.StagingTask;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.helper.Staging;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.Meta;
import dev.podwright.reconcile.PodStatuses;
import dev.podwright.reconcile.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Decides what one SourceBundle needs next, and keeps its status. It reads no clock and makes no
 * call.
 */
final class StagingPlanner {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** For what is mended outside the SourceBundle, and costs no pod to try again. */
  private static final Duration OBSTACLE_PAUSE = Duration.ofSeconds(5);

  /** The longest that a pod can be in admission, where it may have seen the bundle as ready. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private static final Duration USE_NOTED_EVERY = Duration.ofHours(1);

  /** What the applier is to do, and then report back. */
  enum Action {
    NONE,
    /** Then {@link #started} or {@link #obstructed}. */
    STAGE,
    /** Then {@link #searched}, which gives the next action. */
    SEARCH_FOR_USERS,
    /** Then {@link #started} or {@link #obstructed}. */
    REMOVE_FILE,
    DELETE_OBJECT
  }

  private final JsonNode bundle;
  private final List<JsonNode> users;
  private final Optional<Duration> collectAfter;
  private final Instant now;
  private final Status status;
  private Optional<Instant> wakeAt = Optional.empty();

  /** {@code users} are the pods that run, or ran, this bundle. */
  StagingPlanner(
      JsonNode bundle, List<JsonNode> users, Optional<Duration> collectAfter, Instant now) {
    this.bundle = bundle;
    this.users = users;
    this.collectAfter = collectAfter;
    this.now = now;
    this.status = new Status(bundle, now);
  }

  Status status() {
    return status;
  }

  /** When to look again, though nothing has changed. */
  Optional<Instant> wakeAt() {
    return wakeAt.or(() -> status.time("nextAttemptAt"));
  }

  /** {@code pod} is the one that the status names, if it is still there. */
  Action next(Optional<JsonNode> pod) {
    if (!status.text("pod").isEmpty()) {
      // A removal is never cut short: a staging beside it could verify a file that then goes.
      if (status.specIsNew() && status.phase() != Phase.Collecting) {
        status.json().remove("pod");
        return Action.NONE;
      }
      return follow(pod);
    }
    if (status.isBehind()) {
      status.catchUp();
      return Action.STAGE;
    }
    boolean due = status.time("nextAttemptAt").filter(time -> !time.isAfter(now)).isPresent();
    return switch (status.phase()) {
      case Ready ->
          users.stream().anyMatch(this::couldNotUnpack) ? Action.STAGE : considerCollecting();
      case Collecting ->
          isInUse() || collectAfter.isEmpty()
              ? Action.STAGE
              : due ? Action.SEARCH_FOR_USERS : Action.NONE;
      case Collected -> isInUse() ? Action.STAGE : isUpload() ? Action.DELETE_OBJECT : Action.NONE;
      case Pending, Staging, AwaitingUpload, Failed -> due ? Action.STAGE : Action.NONE;
    };
  }

  /**
   * The same after a crash, so that a pod that was created and not recorded is not created twice.
   */
  String nextPodName() {
    return "podwright-stage-"
        + Meta.uid(bundle).replace("-", "").substring(0, 12)
        + "-"
        + (status.number("attempts") + 1);
  }

  /**
   * An fsGroup gives a whole volume to one group, so unasked it is used only on one that is empty.
   */
  boolean claimIsNew() {
    return status.text("reason").equals(StagingTask.NEW_CLAIM);
  }

  void started(Action action) {
    status.json().put("pod", nextPodName()).put("attempts", status.number("attempts") + 1);
    if (action == Action.STAGE) {
      status.set(Phase.Staging, "", "The staging pod is starting.");
    } else {
      status.set(Phase.Collecting, "", "It is being removed from the claim.");
    }
  }

  /** No pod could be started. While that stays so, the status is not written again. */
  void obstructed(Action action, Phase phase, String reason, String message) {
    Optional<Instant> since = status.time("nextAttemptAt");
    status.set(action == Action.STAGE ? phase : Phase.Collecting, reason, message);
    status.setTime("nextAttemptAt", since.filter(time -> !time.isAfter(now)).orElse(now));
    wakeAt = Optional.of(now.plus(OBSTACLE_PAUSE));
  }

  /**
   * Takes the result of a search of the namespace's pods and workloads.
   *
   * @param shared whether another SourceBundle still wants the same file
   */
  Action searched(boolean used, boolean shared) {
    if (used) {
      status.setTime("lastUsedAt", now);
      status.set(Phase.Ready, "", "A workload uses it.");
      return Action.NONE;
    }
    if (status.phase() == Phase.Ready) {
      Duration unused = collectAfter.orElseThrow();
      status.set(
          Phase.Collecting, "", "Nothing has used it lately. It stays if a pod asks for it now.");
      status.setTime(
          "nextAttemptAt", now.plus(unused.compareTo(GRACE) < 0 ? unused : GRACE).plusSeconds(1));
      return Action.NONE;
    }
    if (shared) {
      collected();
      return Action.NONE;
    }
    return Action.REMOVE_FILE;
  }

  private Action follow(Optional<JsonNode> pod) {
    boolean removing = status.phase() == Phase.Collecting;
    if (pod.isPresent() && !PodStatuses.hasEnded(pod.get()) && !Meta.isBeingDeleted(pod.get())) {
      if (!removing) {
        describeProgress(pod.get());
      }
      return Action.NONE;
    }
    status.json().remove("pod");
    Optional<StagingTask.Outcome> reported =
        pod.flatMap(
            found ->
                StagingTask.Outcome.parse(
                    Json.text(PodStatuses.state(found).path("terminated"), "message")));
    StagingTask.Outcome outcome =
        reported.orElseGet(
            () ->
                StagingTask.Outcome.failed(
                    "Interrupted",
                    "The staging pod " + PodStatuses.howItEnded(pod) + ". It is tried again."));
    if (!outcome.reason().isEmpty()) {
      int failures = status.number("failures") + 1;
      boolean hopeful =
          (reported.isEmpty() || outcome.reason().equals(StagingTask.NEW_CLAIM))
              && failures <= (reported.isEmpty() ? 3 : 1);
      status.json().put("failures", failures);
      status.set(
          removing ? Phase.Collecting : hopeful ? Phase.Pending : Phase.Failed,
          outcome.reason(),
          outcome.message());
      if (!outcome.lasting()) {
        status.setTime(
            "nextAttemptAt", now.plus(WorkQueue.backOff(failures, FIRST_PAUSE, LONGEST_PAUSE)));
      }
    } else if (removing) {
      collected();
    } else {
      status
          .json()
          .put("size", Text.cut(outcome.size(), 20))
          .put("files", outcome.files())
          .remove("failures");
      status.set(Phase.Ready, "", outcome.message());
      status.setTime("verifiedAt", now);
    }
    return Action.NONE;
  }

  private void describeProgress(JsonNode pod) {
    if (!PodStatuses.state(pod).has("running")) {
      PodStatuses.whyItWaits(pod)
          .ifPresentOrElse(
              why ->
                  status.set(
                      Phase.Staging, why.reason(), "The staging pod waits: " + why.message()),
              () -> status.set(Phase.Staging, "", "The staging pod is starting."));
    } else if (isUpload()) {
      status.set(
          Phase.AwaitingUpload,
          "",
          "Unless the claim has a good copy, it waits for `podwright bundle push`.");
    } else {
      status.set(Phase.Staging, "", "Unless the claim has a good copy, it is being fetched.");
    }
  }

  private void collected() {
    status.json().remove("failures");
    status.set(
        Phase.Collected,
        "",
        "Nothing had used it lately. It is staged again when a pod asks for it.");
  }

  private Action considerCollecting() {
    if (collectAfter.isEmpty()) {
      return Action.NONE;
    }
    Duration unused = collectAfter.get();
    Duration step =
        unused.dividedBy(4).compareTo(USE_NOTED_EVERY) < 0 ? unused.dividedBy(4) : USE_NOTED_EVERY;
    Instant last =
        Stream.of("verifiedAt", "lastUsedAt")
            .flatMap(field -> status.time(field).stream())
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    // Use is noted once a step, so a whole step is added to the wait for what went unnoted.
    if (isInUse()) {
      boolean noteIt = !last.plus(step).isAfter(now);
      if (noteIt) {
        status.setTime("lastUsedAt", now);
      }
      wakeAt = Optional.of((noteIt ? now : last).plus(step).plusSeconds(1));
      return Action.NONE;
    }
    Instant deadline = last.plus(unused).plus(step).plusSeconds(1);
    wakeAt = Optional.of(deadline).filter(now::isBefore);
    return wakeAt.isPresent() ? Action.NONE : Action.SEARCH_FOR_USERS;
  }

  private boolean isInUse() {
    return users.stream().anyMatch(pod -> !PodStatuses.hasEnded(pod));
  }

  private boolean isUpload() {
    return !BundleRef.of(bundle.path("spec")).travels();
  }

  /** Whether the pod's init container failed on the archive, since that was last verified. */
  private boolean couldNotUnpack(JsonNode pod) {
    JsonNode init =
        Edits.named(pod.path("status").path("initContainerStatuses"), Injected.CONTAINER);
    Instant verified = status.time("verifiedAt").orElse(Instant.EPOCH);
    return Stream.of("state", "lastState")
        .map(field -> init.path(field).path("terminated"))
        .anyMatch(
            end ->
                end.path("exitCode").intValue(0) == 1
                    && Json.instant(end.path("finishedAt"))
                        .filter(verified::isBefore)
                        .filter(time -> !time.isAfter(now))
                        .isPresent());
  }
}

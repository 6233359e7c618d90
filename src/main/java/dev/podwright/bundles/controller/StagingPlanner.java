package dev.podwright.bundles.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.api.StagingTask;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.bundles.controller.StagingPlan.CreatePod;
import dev.podwright.bundles.controller.StagingPlan.Task;
import dev.podwright.helper.Staging;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.PodStatuses;
import dev.podwright.k8s.reconcile.RefusalMessage;
import dev.podwright.k8s.reconcile.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Decides what one SourceBundle needs next. It reads no clock and writes nothing. */
final class StagingPlanner {
  /** Staging pods at a time in one namespace. Other bundles queue. */
  static final int MAX_PODS = 10;

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /**
   * Between checks of a problem outside the SourceBundle, such as a missing claim. They cost no
   * pod.
   */
  private static final Duration BLOCKED_PAUSE = Duration.ofSeconds(5);

  /** The longest that a pod can be in admission, where it may have seen the bundle as ready. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private static final Duration USE_RECORDED_EVERY = Duration.ofHours(1);

  /**
   * Facts that cost a request or a search. The planner asks for one only when its decision depends
   * on it.
   */
  interface Queries {
    /** Whether any pod or workload that has not ended names the bundle. */
    boolean isNamedByWorkload();

    long stagingPodsInNamespace();

    boolean mayCreatePods();

    /** A pending claim exists: it may be waiting for its first pod. */
    boolean claimExists();
  }

  /**
   * What the cluster shows.
   *
   * @param stagingPod the one that the status names, if it still exists
   * @param pods all in the namespace that are labelled with the bundle's digest, as {@link
   *     WatchedPods} keeps them
   * @param sameFile the other SourceBundles for this digest and claim
   * @param watchedSince since when this controller would have seen any use
   */
  record Observed(
      JsonNode bundle,
      Optional<JsonNode> stagingPod,
      List<JsonNode> pods,
      List<JsonNode> sameFile,
      Queries queries,
      Instant watchedSince,
      Instant now) {}

  private final Observed observed;
  private final StagingSettings settings;
  private final JsonNode bundle;
  private final Instant now;
  private final StatusBuilder status;

  /** The pods that run, or ran, this bundle. */
  private final List<JsonNode> consumers;

  private Optional<StagingPlan.Action> action = Optional.empty();
  private Optional<Instant> wakeAt = Optional.empty();

  private StagingPlanner(Observed observed, StagingSettings settings, SourceBundleStatus from) {
    this.observed = observed;
    this.settings = settings;
    this.bundle = observed.bundle();
    this.now = observed.now();
    this.status = new StatusBuilder(from, Json.text(bundle, "spec", "source", "url"), now);
    BundleRef ref = BundleRef.of(bundle.path("spec"));
    this.consumers =
        WatchedPods.byBundle(observed.pods()).entrySet().stream()
            .filter(group -> group.getKey().filter(ref::isSameFile).isPresent())
            .flatMap(group -> group.getValue().stream())
            .toList();
  }

  static StagingPlan plan(Observed observed, StagingSettings settings) {
    var planner =
        new StagingPlanner(
            observed, settings, Statuses.read(observed.bundle(), SourceBundleStatus.class));
    planner.decide();
    return planner.toPlan();
  }

  /** Replaces a plan whose pod the API server refused, with this message. */
  static StagingPlan planAfterRefusal(
      Observed observed, StagingSettings settings, CreatePod refused, String message) {
    var planner = new StagingPlanner(observed, settings, refused.statusWithoutPod());
    boolean quota = RefusalMessage.isByQuota(message);
    planner.block(
        refused.task(),
        Phase.Failed,
        quota ? "QuotaExceeded" : "PodRefused",
        "The staging pod was refused: "
            + message
            + (quota
                ? ". Pods that wait for this bundle count against the quota too. Delete them until it is staged, or raise the quota."
                : ""));
    return planner.toPlan();
  }

  /** The staging pod that a SourceBundle's status names. */
  static Optional<String> podNameOf(JsonNode bundle) {
    return Optional.of(Json.text(bundle, "status", "pod")).filter(BundleRef::isName);
  }

  private StagingPlan toPlan() {
    List<JsonNode> stalePods =
        observed.pods().stream()
            .filter(
                pod ->
                    Owner.of(pod).filter(owner -> owner.uid().equals(Meta.uid(bundle))).isPresent())
            .filter(pod -> !Meta.isBeingDeleted(pod) && !Meta.name(pod).equals(status.pod()))
            .toList();
    return new StagingPlan(
        status.build(),
        action,
        phaseChange(),
        stalePods,
        wakeAt.or(() -> status.nextAttemptAt().filter(now::isBefore)));
  }

  private Optional<PlannedEvent> phaseChange() {
    if (status.phase() == Phase.of(bundle)) {
      return Optional.empty();
    }
    return switch (status.phase()) {
      case Ready, Collected ->
          Optional.of(PlannedEvent.normal(status.phase().name(), status.message()));
      case Failed -> Optional.of(PlannedEvent.warning(status.reason(), status.message()));
      case Pending, Staging, AwaitingUpload, Collecting -> Optional.empty();
    };
  }

  private void decide() {
    if (!status.pod().isEmpty()) {
      // A removal is never cut short: a staging beside it could verify a file that is then removed.
      if (!status.describesSpecOf(bundle) && status.phase() != Phase.Collecting) {
        status.forgetPod();
      } else {
        followPod();
      }
      return;
    }
    if (status.isOlderThan(bundle)) {
      status.observe(bundle);
      startPod(Task.STAGE);
      return;
    }
    boolean due = status.nextAttemptAt().filter(time -> !time.isAfter(now)).isPresent();
    switch (status.phase()) {
      case Ready -> {
        if (consumers.stream().anyMatch(this::couldNotUnpack)) {
          startPod(Task.STAGE);
        } else {
          settings.collectAfter().ifPresent(this::considerCollecting);
        }
      }
      case Collecting -> {
        if (isInUse() || settings.collectAfter().filter(this::wasSeenUnusedFor).isEmpty()) {
          startPod(Task.STAGE);
        } else if (due) {
          collectUnlessNamed(settings.collectAfter().get());
        }
      }
      case Collected -> {
        if (isInUse()) {
          startPod(Task.STAGE);
        } else if (isUpload()) {
          action = Optional.of(new StagingPlan.DeleteBundle());
        }
      }
      case Pending, Staging, AwaitingUpload, Failed -> {
        if (due) {
          startPod(Task.STAGE);
        }
      }
    }
  }

  private void startPod(Task task) {
    Queries queries = observed.queries();
    if (observed.sameFile().stream().anyMatch(other -> podNameOf(other).isPresent())) {
      block(task, Phase.Pending, "Queued", "Another SourceBundle is at work on the same file.");
    } else if (queries.stagingPodsInNamespace() >= MAX_PODS) {
      block(
          task,
          Phase.Pending,
          "Queued",
          "This namespace already has " + MAX_PODS + " staging pods.");
    } else if (!queries.mayCreatePods()) {
      block(
          task,
          Phase.Failed,
          "NamespaceNotOptedIn",
          "Podwright may not run staging pods in this namespace. Add it to the chart's staging.namespaces, or as its admin run: kubectl -n "
              + Meta.namespace(bundle)
              + " create rolebinding podwright-stager --clusterrole=podwright-stager --serviceaccount="
              + settings.account());
    } else if (!queries.claimExists()) {
      block(
          task,
          Phase.Failed,
          "ClaimNotFound",
          "There is no PersistentVolumeClaim "
              + Text.quote(Json.text(bundle, "spec", "claimName"))
              + " in this namespace. Create it; staging then goes on.");
    } else {
      // The name is the same after a crash, so a pod that was created but not recorded is not
      // created twice.
      String name =
          "podwright-stage-"
              + Meta.uid(bundle).replace("-", "").substring(0, 12)
              + "-"
              + (status.attempts() + 1);
      action =
          Optional.of(
              new CreatePod(
                  name, task, status.reason().equals(StagingTask.NEW_CLAIM), status.build()));
      status.podStarted(name);
      if (task == Task.STAGE) {
        status.setPhase(Phase.Staging, "", "The staging pod is starting.");
      } else {
        status.setPhase(Phase.Collecting, "", "It is being removed from the claim.");
      }
    }
  }

  /**
   * No pod can be started. The status stays the same, and so is not written again, while that
   * lasts.
   */
  private void block(Task task, Phase phase, String reason, String message) {
    Instant since = status.nextAttemptAt().filter(time -> !time.isAfter(now)).orElse(now);
    status.setPhase(task == Task.STAGE ? phase : Phase.Collecting, reason, message);
    status.scheduleAttempt(since);
    wakeAt = Optional.of(now.plus(BLOCKED_PAUSE));
  }

  private void followPod() {
    Optional<JsonNode> pod = observed.stagingPod();
    boolean removing = status.phase() == Phase.Collecting;
    if (pod.isPresent() && !PodStatuses.hasEnded(pod.get()) && !Meta.isBeingDeleted(pod.get())) {
      if (!removing) {
        describeProgress(pod.get());
      }
      return;
    }
    status.forgetPod();
    Optional<StagingTask.Report> reported =
        pod.flatMap(
            found ->
                StagingTask.Report.parse(
                    Json.text(PodStatuses.state(found).path("terminated"), "message")));
    if (reported.isEmpty()) {
      fail(
          StagingTask.Report.failed(
              "Interrupted",
              "The staging pod " + PodStatuses.howItEnded(pod) + ". It is tried again."),
          3);
    } else if (!reported.get().reason().isEmpty()) {
      fail(reported.get(), reported.get().reason().equals(StagingTask.NEW_CLAIM) ? 1 : 0);
    } else if (removing) {
      status.markCollected();
    } else {
      status.markVerified(reported.get());
    }
  }

  /**
   * For the first {@code tolerated} failures in a row the phase is Pending, and after them Failed.
   */
  private void fail(StagingTask.Report outcome, int tolerated) {
    int failures = status.countFailure();
    Phase ofStaging = failures <= tolerated ? Phase.Pending : Phase.Failed;
    status.setPhase(
        status.phase() == Phase.Collecting ? Phase.Collecting : ofStaging,
        outcome.reason(),
        outcome.message());
    if (!outcome.lasting()) {
      status.scheduleAttempt(now.plus(WorkQueue.backOff(failures, FIRST_PAUSE, LONGEST_PAUSE)));
    }
  }

  private void describeProgress(JsonNode pod) {
    if (!PodStatuses.state(pod).has("running")) {
      PodStatuses.whyItWaits(pod)
          .ifPresentOrElse(
              why ->
                  status.setPhase(
                      Phase.Staging, why.reason(), "The staging pod waits: " + why.message()),
              () -> status.setPhase(Phase.Staging, "", "The staging pod is starting."));
    } else if (isUpload()) {
      status.setPhase(
          Phase.AwaitingUpload,
          "",
          "Unless the claim has a good copy, it waits for `podwright bundle push`.");
    } else {
      status.setPhase(Phase.Staging, "", "Unless the claim has a good copy, it is being fetched.");
    }
  }

  private void considerCollecting(Duration unusedFor) {
    Duration step = Collections.min(List.of(unusedFor.dividedBy(4), USE_RECORDED_EVERY));
    Instant use = isInUse() ? now : lastPodEnd();
    if (!lastRecordedUse().plus(step).isAfter(use)) {
      status.markUsed(use);
    }
    if (isInUse()) {
      wakeAt = Optional.of(lastRecordedUse().plus(step).plusSeconds(1));
      return;
    }
    // Use is recorded only once a step, so the last real use may be a whole step later.
    Instant deadline = unusedSince().plus(unusedFor).plus(step).plusSeconds(1);
    if (now.isBefore(deadline)) {
      wakeAt = Optional.of(deadline);
    } else {
      collectUnlessNamed(unusedFor);
    }
  }

  private Instant lastRecordedUse() {
    return Collections.max(
        List.of(
            status.verifiedAt().orElse(Instant.EPOCH), status.lastUsedAt().orElse(Instant.EPOCH)));
  }

  private Instant lastPodEnd() {
    Instant last =
        consumers.stream()
            .flatMap(pod -> WatchedPods.endedAt(pod).stream())
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    return last.isAfter(now) ? now : last;
  }

  /** While no controller watched, a pod may have used the bundle and been deleted. */
  private Instant unusedSince() {
    return Collections.max(List.of(lastRecordedUse(), lastPodEnd(), observed.watchedSince()));
  }

  private boolean wasSeenUnusedFor(Duration time) {
    return !now.isBefore(unusedSince().plus(time));
  }

  /**
   * The file is removed only after two searches, a grace period apart, find no workload that names
   * it.
   */
  private void collectUnlessNamed(Duration unusedFor) {
    if (observed.queries().isNamedByWorkload()) {
      status.markUsed(now);
      status.setPhase(Phase.Ready, "", "A workload uses it.");
    } else if (status.phase() == Phase.Ready) {
      status.setPhase(
          Phase.Collecting, "", "Nothing has used it lately. It stays if a pod asks for it now.");
      status.scheduleAttempt(now.plus(Collections.min(List.of(unusedFor, GRACE))).plusSeconds(1));
    } else if (observed.sameFile().stream().anyMatch(other -> Phase.of(other) != Phase.Collected)) {
      status.markCollected(); // The file stays for the other SourceBundle.
    } else {
      startPod(Task.REMOVE);
    }
  }

  private boolean isInUse() {
    return consumers.stream().anyMatch(pod -> !PodStatuses.hasEnded(pod));
  }

  private boolean isUpload() {
    return !BundleRef.of(bundle.path("spec")).isFetchable();
  }

  /** Whether the pod's init container failed on the archive, since that was last verified. */
  private boolean couldNotUnpack(JsonNode pod) {
    JsonNode init =
        Edits.named(pod.path("status").path("initContainerStatuses"), Injected.CONTAINER);
    Instant verified = status.verifiedAt().orElse(Instant.EPOCH);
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

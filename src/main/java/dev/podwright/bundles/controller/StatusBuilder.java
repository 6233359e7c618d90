package dev.podwright.bundles.controller;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.PolicyStatus;
import dev.podwright.api.PolicyStatus.Condition;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.api.StagingTask;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.client.Statuses;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A SourceBundle's next status, and when to look at it again, while the planners work those out. It
 * starts as the stored status.
 */
final class StatusBuilder {
  private static final int MAX_MESSAGE_BYTES = 1500;
  private static final int MAX_SIZE_BYTES = 20;

  private final StoredBundle bundle;
  private final Instant now;
  private Optional<Instant> lookAgainAt = Optional.empty();

  private @Nullable Phase phase;
  private @Nullable String reason;
  private @Nullable String message;
  private @Nullable List<PolicyStatus.Condition> conditions;
  private @Nullable Long observedGeneration;
  private @Nullable String observedRestage;
  private @Nullable String pod;
  private @Nullable Integer attempts;
  private @Nullable Integer failures;
  private @Nullable String nextAttemptAt;
  private @Nullable String size;
  private @Nullable Integer files;
  private @Nullable String verifiedAt;
  private @Nullable String lastUsedAt;

  /** No message holds the user or the query of the bundle's URL, not even one that was stored. */
  StatusBuilder(StoredBundle bundle, Instant now) {
    SourceBundleStatus stored = bundle.status();
    this.bundle = bundle;
    this.now = now;
    this.phase = stored.phase();
    this.reason = stored.reason();
    this.message = stored.message() == null ? null : bundle.withoutSecrets(stored.message());
    this.conditions = stored.conditions();
    this.observedGeneration = stored.observedGeneration();
    this.observedRestage = stored.observedRestage();
    this.pod = stored.pod();
    this.attempts = stored.attempts();
    this.failures = stored.failures();
    this.nextAttemptAt = stored.nextAttemptAt();
    this.size = stored.size();
    this.files = stored.files();
    this.verifiedAt = stored.verifiedAt();
    this.lastUsedAt = stored.lastUsedAt();
    if (!Objects.equals(message, stored.message())) {
      setPhase(phase(), reason(), message());
      this.nextAttemptAt = stored.nextAttemptAt();
    }
  }

  SourceBundleStatus build() {
    return new SourceBundleStatus(
        phase,
        reason,
        message,
        conditions,
        observedGeneration,
        observedRestage,
        pod,
        attempts,
        failures,
        nextAttemptAt,
        size,
        files,
        verifiedAt,
        lastUsedAt);
  }

  Phase phase() {
    return requireNonNullElse(phase, Phase.Pending);
  }

  String reason() {
    return requireNonNullElse(reason, "");
  }

  String message() {
    return requireNonNullElse(message, "");
  }

  boolean hasPod() {
    return pod != null && !pod.isEmpty();
  }

  int attempts() {
    return requireNonNullElse(attempts, 0);
  }

  /** Empty when no attempt is scheduled, or its time has not come. */
  Optional<Instant> attemptDueSince() {
    return Statuses.time(nextAttemptAt).filter(time -> !time.isAfter(now));
  }

  boolean isAttemptDue() {
    return attemptDueSince().isPresent();
  }

  Optional<Instant> wakeAt() {
    return lookAgainAt.or(() -> Statuses.time(nextAttemptAt).filter(now::isBefore));
  }

  /** Unlike a scheduled attempt, this is not stored, and so costs no write. */
  void lookAgainAt(Instant time) {
    lookAgainAt = Optional.of(time);
  }

  Instant verifiedAt() {
    return Statuses.time(verifiedAt).orElse(Instant.EPOCH);
  }

  /** A verification counts as a use. */
  Instant lastRecordedUse() {
    return Statuses.time(lastUsedAt).filter(verifiedAt()::isBefore).orElse(verifiedAt());
  }

  boolean describesSpec() {
    return bundle.generation() == requireNonNullElse(observedGeneration, 0L);
  }

  /** Whether the spec, or the request to restage, is newer than this status. */
  boolean isOutdated() {
    return !describesSpec() || !bundle.restage().equals(requireNonNullElse(observedRestage, ""));
  }

  void observeSpec() {
    observedGeneration = bundle.generation();
    observedRestage = bundle.restage();
    failures = null;
  }

  /** Also cancels the next attempt. {@code why} is empty when nothing is wrong. */
  void setPhase(Phase next, String why, String text) {
    phase = next;
    reason = why.isEmpty() ? null : why;
    message = Text.cut(Text.printable(bundle.withoutSecrets(text)), MAX_MESSAGE_BYTES);
    nextAttemptAt = null;
    var ready =
        Condition.of("Ready", next == Phase.Ready, why.isEmpty() ? next.name() : why, message);
    conditions = List.of(ready.replacing(bundle.status().conditions(), now));
  }

  void scheduleAttempt(Instant time) {
    nextAttemptAt = format(time);
  }

  void podStarted(String name) {
    pod = name;
    attempts = attempts() + 1;
  }

  void forgetPod() {
    pod = null;
  }

  /** Returns how many attempts in a row have now failed. */
  int countFailure() {
    failures = requireNonNullElse(failures, 0) + 1;
    return failures;
  }

  void markVerified(StagingTask.Report report) {
    setPhase(Phase.Ready, "", report.message());
    size = Text.cut(report.size(), MAX_SIZE_BYTES);
    files = report.files();
    failures = null;
    verifiedAt = format(now);
  }

  void markUsed(Instant time) {
    lastUsedAt = format(time);
  }

  void markCollected() {
    failures = null;
    setPhase(
        Phase.Collected,
        "",
        "Nothing had used it lately. It is staged again when a pod asks for it.");
  }

  private static String format(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}

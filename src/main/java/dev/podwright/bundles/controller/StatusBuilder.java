package dev.podwright.bundles.controller;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.Annotations;
import dev.podwright.api.PolicyStatus;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.api.StagingTask;
import dev.podwright.base.text.Text;
import dev.podwright.base.text.UrlSecrets;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A SourceBundle's next status, while the planner works it out. It starts as the stored one. */
final class StatusBuilder {
  private static final int MAX_MESSAGE_BYTES = 1500;
  private static final int MAX_SIZE_BYTES = 20;

  private final SourceBundleStatus stored;
  private final String url;
  private final Instant now;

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

  /** No message holds the user or the query of {@code url}, not even one that was stored. */
  StatusBuilder(SourceBundleStatus stored, String url, Instant now) {
    this.url = url;
    this.stored = stored;
    this.now = now;
    this.phase = stored.phase();
    this.reason = stored.reason();
    this.message = stored.message() == null ? null : UrlSecrets.remove(stored.message(), url);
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

  /** Empty when no staging pod is running. */
  String pod() {
    return requireNonNullElse(pod, "");
  }

  int attempts() {
    return requireNonNullElse(attempts, 0);
  }

  Optional<Instant> nextAttemptAt() {
    return Statuses.time(nextAttemptAt);
  }

  Optional<Instant> verifiedAt() {
    return Statuses.time(verifiedAt);
  }

  Optional<Instant> lastUsedAt() {
    return Statuses.time(lastUsedAt);
  }

  boolean describesSpecOf(JsonNode bundle) {
    return Meta.generation(bundle) == requireNonNullElse(observedGeneration, 0L);
  }

  /** Whether the spec, or the request to restage, is newer than this status. */
  boolean isOlderThan(JsonNode bundle) {
    return !describesSpecOf(bundle)
        || !Meta.annotation(bundle, Annotations.RESTAGE)
            .equals(requireNonNullElse(observedRestage, ""));
  }

  void observe(JsonNode bundle) {
    observedGeneration = Meta.generation(bundle);
    observedRestage = Meta.annotation(bundle, Annotations.RESTAGE);
    failures = null;
  }

  /** Also cancels the next attempt. {@code why} is empty when nothing is wrong. */
  void setPhase(Phase next, String why, String text) {
    phase = next;
    reason = why.isEmpty() ? null : why;
    message = Text.cut(Text.printable(UrlSecrets.remove(text, url)), MAX_MESSAGE_BYTES);
    nextAttemptAt = null;
    conditions =
        List.of(
            PolicyStatus.Condition.of(
                stored.conditions(),
                "Ready",
                next == Phase.Ready,
                why.isEmpty() ? next.name() : why,
                message,
                now));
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

  void markVerified(StagingTask.Report outcome) {
    setPhase(Phase.Ready, "", outcome.message());
    size = Text.cut(outcome.size(), MAX_SIZE_BYTES);
    files = outcome.files();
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

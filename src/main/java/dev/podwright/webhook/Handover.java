package dev.podwright.webhook;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.api.PolicyKind;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * A second look at the validating webhook's denial of a Pod or Job. It was mutated in another call,
 * perhaps by another replica, and policies may have changed in between. That must not fail a
 * submission that is fine under both versions.
 */
final class Handover {
  /** How long this replica may take to hear of a change that another has heard of. */
  private static final Duration LAG = Duration.ofSeconds(2);

  private static final Duration POLL = Duration.ofMillis(50);

  /** One review. */
  interface Review {
    CompletableFuture<Decision> of(Stage stage, Submission submission, Policies policies);
  }

  /**
   * What came of it.
   *
   * @param worthRetrying for a denial, whether the same submission would probably pass now
   */
  record Outcome(Decision decision, boolean worthRetrying) {}

  private final PolicyHistory history;
  private final Submission submission;
  private final Policies used;
  private final Decision denial;
  private final Review review;
  private final Executor resume;

  /** What each version has said of it, in the order in which they were tried. */
  private final Map<Policies, Decision> tried = new LinkedHashMap<>();

  Handover(
      PolicyHistory history,
      Submission submission,
      Policies used,
      Decision denial,
      Review review,
      Executor resume) {
    this.history = history;
    this.submission = submission;
    this.used = used;
    this.denial = denial;
    this.review = review;
    this.resume = resume;
    tried.put(used, denial);
  }

  /** May wait, within {@code limit}, for a version that this replica has yet to hear of. */
  CompletableFuture<Outcome> reconsider(Duration limit) {
    // An update such as a new label is not sent to the mutating webhook, so no edit came between.
    if (submission.keepsStoredImages()) {
      return completedFuture(new Outcome(denial, false));
    }
    long deadline = System.nanoTime() + Math.min(limit.toNanos(), LAG.toNanos());
    // What the policies refuse however it is mutated is refused at once.
    return replay(used)
        .thenCompose(
            mended ->
                mended.allowed()
                    ? tryVersionsUntil(deadline)
                    : completedFuture(new Outcome(denial, false)));
  }

  private CompletableFuture<Outcome> tryVersionsUntil(long deadline) {
    return tryEach(history.recent().stream().filter(set -> !tried.containsKey(set)).toList())
        .thenCompose(
            admission -> {
              if (admission.isPresent()) {
                return completedFuture(new Outcome(admission.get(), false));
              }
              if (System.nanoTime() - deadline >= 0) {
                return completedFuture(new Outcome(denial, everyDenierHasChanged()));
              }
              return CompletableFuture.runAsync(
                      () -> {},
                      CompletableFuture.delayedExecutor(
                          POLL.toMillis(), TimeUnit.MILLISECONDS, resume))
                  .thenCompose(waited -> tryVersionsUntil(deadline));
            });
  }

  /** The first admission, under one of these versions or else under a blend of all. */
  private CompletableFuture<Optional<Decision>> tryEach(List<Policies> versions) {
    if (versions.isEmpty()) {
      return completedFuture(Optional.empty());
    }
    Policies version = versions.get(0);
    return validate(version)
        .thenCompose(
            decision -> {
              tried.put(version, decision);
              return admission(version, decision);
            })
        .thenCompose(
            admission -> {
              if (admission.isPresent()) {
                return completedFuture(admission);
              }
              return versions.size() > 1
                  ? tryEach(versions.subList(1, versions.size()))
                  : tryBlend();
            });
  }

  /**
   * Each kind has a watch of its own, so another replica may have had a newer version of one kind
   * beside an older one of another. A kind's policies are never taken apart: where a rule has moved
   * from one policy to another, that would make a set without it.
   */
  private CompletableFuture<Optional<Decision>> tryBlend() {
    List<Policy> blend = new ArrayList<>();
    for (PolicyKind kind : PolicyKind.values()) {
      Optional<Policies> content =
          tried.entrySet().stream()
              .filter(entry -> deniers(entry.getValue()).stream().noneMatch(id -> isOf(kind, id)))
              .map(Map.Entry::getKey)
              .findFirst();
      if (content.isEmpty()) {
        return completedFuture(Optional.empty());
      }
      content.get().all().stream()
          .filter(policy -> policy.header().kind() == kind)
          .forEach(blend::add);
    }
    Policies version = Policies.of(blend);
    return validate(version).thenCompose(decision -> admission(version, decision));
  }

  /** Anyone can write the record of submitted images, so the version must bear it out. */
  private CompletableFuture<Optional<Decision>> admission(Policies version, Decision decision) {
    return !decision.allowed()
        ? completedFuture(Optional.empty())
        : replay(version)
            .thenApply(
                replayed ->
                    submission.hasImagesOf(replayed.object())
                        ? Optional.of(decision)
                        : Optional.empty());
  }

  /** Both webhooks' work, on what it says was submitted. */
  private CompletableFuture<Decision> replay(Policies version) {
    return review.of(Stage.OFFLINE, submission.withOriginalImages(), version);
  }

  /** Then it may have been mutated under a version that this replica has skipped, or forgotten. */
  private boolean everyDenierHasChanged() {
    return deniers(denial).stream()
        .allMatch(id -> tried.keySet().stream().map(set -> find(set, id)).distinct().count() > 1);
  }

  private CompletableFuture<Decision> validate(Policies policies) {
    return review.of(Stage.VALIDATE, submission, policies);
  }

  private static List<String> deniers(Decision decision) {
    return decision.findings(Finding.Level.DENY).stream().map(Finding::policy).distinct().toList();
  }

  private static boolean isOf(PolicyKind kind, String id) {
    return id.startsWith(kind.kind() + "/");
  }

  private static Optional<Policy> find(Policies policies, String id) {
    return policies.all().stream().filter(policy -> policy.id().equals(id)).findFirst();
  }
}

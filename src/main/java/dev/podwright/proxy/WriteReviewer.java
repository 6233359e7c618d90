package dev.podwright.proxy;

import dev.podwright.base.text.Text;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.kube.PullSecrets;
import dev.podwright.policy.Policies;
import dev.podwright.review.Reviewer;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadUpdate;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reviews the object that one write would store, and collects the findings for its warnings and
 * Events.
 */
final class WriteReviewer {
  private static final Duration LOOKUP_TIME = Duration.ofSeconds(10);

  private static final int MAX_WARNINGS = 30;

  private final WorkloadWrite write;
  private final ReviewContext reviews;
  private final CallerFacts facts;
  private final Reviewer reviewer;
  private final Set<Finding> findings = new LinkedHashSet<>();
  private Optional<Submission> submission = Optional.empty();

  /** What it reads from the cluster, it reads as the caller and forgets afterwards. */
  WriteReviewer(WorkloadWrite write, ReviewContext reviews) {
    this.write = write;
    this.reviews = reviews;
    this.facts = new CallerFacts(write.cluster);
    this.reviewer =
        reviews
            .reviewers()
            .online(
                facts,
                reviews.registry(),
                Optional.of(new PullSecrets(write.cluster, List.of("*"))));
  }

  /** The object as it is to be stored. A denial is thrown. */
  ObjectNode admit(ObjectNode object, @Nullable ObjectNode stored) {
    Decision decision = review(object, stored);
    accept(decision);
    return decision.object();
  }

  /**
   * Reviews without effect: the findings count only when the decision is passed to {@link #accept}.
   */
  Decision review(ObjectNode object, @Nullable ObjectNode stored) {
    WorkloadKind kind = write.target.kind();
    if (stored != null && !new WorkloadUpdate(kind, stored, object).changesWhatRuns()) {
      return Decision.unreviewed(object);
    }
    Policies policies =
        reviews
            .policies()
            .get()
            .orElseThrow(
                () ->
                    new StatusException(
                        503,
                        "Podwright has not loaded its policies yet. Submit it again shortly."));

    var next =
        new Submission(kind, write.target.namespace(), object, stored, Submission.Sender.USER);
    submission = Optional.of(next);
    return reviewer
        .review(Stage.OFFLINE, next, policies, LOOKUP_TIME, ForkJoinPool.commonPool())
        .join();
  }

  /** Keeps the findings, and throws a denial. */
  void accept(Decision decision) {
    findings.addAll(decision.findings());
    if (!decision.allowed()) {
      List<String> denials =
          decision.findings(Finding.Level.DENY).stream().map(Finding::message).toList();
      throw new StatusException(
          403, "Podwright's proxy denied the request: " + Text.problems(denials));
    }
    decision.changedBy().forEach(policy -> findings.add(Finding.changeBy(policy)));
  }

  /** The last submission that was reviewed. */
  Optional<Submission> submission() {
    return submission;
  }

  List<Finding> findings() {
    return List.copyOf(findings);
  }

  List<String> warnings() {
    return Stream.concat(
            findings.stream()
                .filter(
                    finding ->
                        finding.level() == Finding.Level.WARN
                            || finding.level() == Finding.Level.NOT_CHECKED)
                .map(Finding::message),
            facts.unreadable().stream())
        .distinct()
        .limit(MAX_WARNINGS)
        .toList();
  }
}

package dev.podwright.engine;

import dev.podwright.policy.CompiledPolicyException;
import dev.podwright.policy.Policy;
import dev.podwright.workload.Container;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Why a policy did or did not apply to one pod template.
 *
 * @param template its field path; empty for a Pod
 * @param container its name; empty when this is about the whole pod
 */
public record Explanation(
    String policy, String template, String container, boolean applied, String reason) {
  public static Explanation inContainer(
      PodReview review, String policy, Container container, boolean applied, String reason) {
    return new Explanation(policy, templateOf(review), container.name(), applied, reason);
  }

  private static String templateOf(PodReview review) {
    return review.pod().prefix().replaceFirst("\\.$", "");
  }

  /** One for each policy there is, and then what the features say of single containers. */
  static List<Explanation> of(PodReview review, List<Finding> workloadFindings) {
    WorkloadReview workload = review.workload();
    String prefix = review.pod().prefix();
    List<Finding> findings =
        workloadFindings.stream().filter(finding -> finding.field().startsWith(prefix)).toList();
    Set<String> matching = review.applied().policies().map(Policy::id).collect(Collectors.toSet());
    List<Explanation> all = new ArrayList<>();
    for (Policy policy : workload.matcher.all()) {
      Optional<String> whyNot =
          matching.contains(policy.id())
              ? whySkipped(policy, review)
              : workload.matcher.whyNot(policy, review.pod());
      String reason = whyNot.orElseGet(() -> outcome(policy, review, findings));
      all.add(new Explanation(policy.id(), templateOf(review), "", whyNot.isEmpty(), reason));
    }
    review.explainers.forEach(explainer -> all.addAll(explainer.get()));
    return all;
  }

  private static Optional<String> whySkipped(Policy policy, PodReview review) {
    return policy instanceof CompiledPolicyException exception
            && exception.hasExpired(review.workload().now)
        ? Optional.of("it expired at " + exception.expiresAt().orElseThrow())
        : Optional.ofNullable(review.whySkipped.get(policy.id()));
  }

  private static String outcome(Policy policy, PodReview review, List<Finding> findings) {
    if (policy instanceof CompiledPolicyException exception) {
      return "it lifts " + String.join(" and ", new TreeSet<>(exception.lifts()));
    }
    List<String> effects =
        new ArrayList<>(
            review.changedBy.contains(policy.id()) ? List.of("changed the workload") : List.of());
    findings.stream()
        .filter(finding -> finding.policy().equals(policy.id()))
        .map(
            finding ->
                switch (finding.level()) {
                  case DENY -> "denied it";
                  case WARN -> "warned";
                  case AUDIT, CHANGED -> "recorded a finding";
                  case EXCEPTED -> "was lifted by " + finding.exceptedBy();
                  case NOT_CHECKED -> "has more to check in a cluster";
                })
        .distinct()
        .forEach(effects::add);
    return "it matches, in mode "
        + policy.header().mode()
        + ", and "
        + (effects.isEmpty() ? "found nothing to change or refuse" : String.join(" and ", effects));
  }
}

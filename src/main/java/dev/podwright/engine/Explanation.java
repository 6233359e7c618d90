package dev.podwright.engine;

import dev.podwright.policy.ExceptionRule;
import dev.podwright.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Why a policy did or did not apply to one pod template.
 *
 * @param template its field path; empty for a Pod
 */
public record Explanation(String policy, String template, boolean applied, String reason) {
  /** One for each policy there is. */
  static List<Explanation> of(PodReview review, List<Finding> findings) {
    WorkloadReview workload = review.workload();
    var selector = new Selector(workload);
    String template = review.pod().prefix().replaceFirst("\\.$", "");
    return workload.policies.all().stream()
        .map(
            policy -> {
              Optional<String> whyNot =
                  review.policies(Policy.class).stream()
                          .anyMatch(applying -> applying.id().equals(policy.id()))
                      ? review.whyIdle(policy)
                      : selector.whyNot(policy, review.pod());
              return new Explanation(
                  policy.id(),
                  template,
                  whyNot.isEmpty(),
                  whyNot.orElseGet(() -> outcome(policy, review, findings)));
            })
        .toList();
  }

  private static String outcome(Policy policy, PodReview review, List<Finding> findings) {
    if (policy instanceof ExceptionRule exception) {
      return "it lifts " + String.join(" and ", new TreeSet<>(exception.lifts()));
    }
    List<String> effects =
        new ArrayList<>(
            review.changers().contains(policy.id()) ? List.of("changed the workload") : List.of());
    findings.stream()
        .filter(finding -> finding.policy().equals(policy.id()))
        .map(
            finding ->
                switch (finding.level()) {
                  case DENY -> "denied it";
                  case WARN -> "warned";
                  case AUDIT, CHANGED -> "recorded a finding";
                  case EXCEPTED -> "was lifted by " + finding.exception();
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

package dev.podwright.engine;

import dev.podwright.policy.Applied;
import dev.podwright.workload.PodTemplate;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run of the features on a copy of a pod, with one more policy enforced.
 *
 * @param policy null for the run that the others are compared with
 * @param pod the copy
 * @param own what was reported for that policy
 * @param ofChanges the part of that which was reported before the checks began
 * @param otherDenials those of the other policies, and Podwright's own
 */
record Simulation(
    @Nullable Applied<?> policy,
    PodTemplate pod,
    ReviewBudget budget,
    Findings own,
    Set<Finding> ofChanges,
    Findings otherDenials) {
  Simulation(@Nullable Applied<?> policy, PodTemplate pod) {
    this(policy, pod, new ReviewBudget(), new Findings(), new HashSet<>(), new Findings());
  }

  boolean isAbout(Applied<?> other) {
    return policy != null && policy.isSamePartAs(other);
  }

  boolean isOfException() {
    return policy != null && policy.lifted();
  }

  void report(Finding finding) {
    if (policy != null && !policy.lifted() && finding.policy().equals(policy.id())) {
      own.add(finding);
    } else if (finding.level() == Finding.Level.DENY) {
      otherDenials.add(finding);
    }
  }
}

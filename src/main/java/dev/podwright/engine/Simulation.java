package dev.podwright.engine;

import dev.podwright.policy.Applied;
import org.jspecify.annotations.Nullable;

/**
 * One run of the features on a copy of a pod, with one more policy enforced.
 *
 * @param policy null for the run that the others are compared with
 * @param own what was reported for that policy
 * @param otherDenials those of the other policies, and Podwright's own
 */
record Simulation(
    @Nullable Applied<?> policy, ReviewBudget budget, Findings own, Findings otherDenials) {
  Simulation(@Nullable Applied<?> policy) {
    this(policy, new ReviewBudget(), new Findings(), new Findings());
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

package dev.podwright.engine;

import dev.podwright.policy.PolicyType;
import java.util.List;

/** The features that an {@link Engine} runs. */
public interface Pipeline {
  /** A feature, and the kinds of policy that it applies. */
  record Step(Feature feature, List<PolicyType<?>> policyTypes) {}

  /**
   * New features for this review, always in the same order: the one in which their changes are
   * made.
   */
  List<Step> stepsFor(PodReview review);

  /** What is wrong with a workload apart from its pod templates. */
  List<Finding> checkWorkload(Submission submission);
}

package dev.podwright.engine;

import dev.podwright.policy.PolicyType;
import java.util.List;
import java.util.function.Function;

/**
 * The features that an {@link Engine} runs.
 *
 * @param stepsFor makes new features for a review, in the order in which their changes are made
 * @param checkWorkload finds what is wrong with a workload apart from its pod templates
 */
public record Pipeline(
    Function<PodReview, List<Step>> stepsFor, Function<Submission, List<Finding>> checkWorkload) {
  /** A feature, and the kinds of policy that it applies. */
  public record Step(Feature feature, List<PolicyType<?>> policyTypes) {}
}

package dev.podwright.engine;

import dev.podwright.base.json.JsonSize;
import dev.podwright.policy.Applied;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.PodTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Warn, Audit and exceptions, for every feature. For each policy that is not enforced, the whole
 * review is run again on a copy of the submitted pod, as if that policy were, and the difference is
 * reported. So Warn says what Enforce would do, and an exception's use is recorded exactly where it
 * mattered.
 */
final class Simulator {
  /**
   * For all simulations of one workload, in the steps of {@link ReviewBudget}. Each value of a pod
   * that is copied counts as one.
   */
  static final long MAX_STEPS = 2_000_000;

  /** A simulation holds several copies of the pod at once. */
  static final long MAX_POD_VALUES = 50_000;

  private record Pod(
      PodReview review, Steps steps, Optional<PodTemplate> submitted, long stepsToCopy) {}

  private final Pipeline pipeline;
  private final WorkloadReview workload;
  private final List<Pod> pods = new ArrayList<>();
  private long spent;

  Simulator(Pipeline pipeline, WorkloadReview workload) {
    this.pipeline = pipeline;
    this.workload = workload;
  }

  /** Call it before the pod is changed. */
  void remember(PodReview review, Steps steps) {
    if (workload.policies.mayLeaveSomeUnenforced()
        && workload.plan.changes() != ReviewPlan.Changes.ANNOTATIONS) {
      JsonSize size = JsonSize.of(review.pod().node());
      long stepsToCopy = size.values() + size.bytes() / 64;
      spent += stepsToCopy;
      boolean fits = size.values() <= MAX_POD_VALUES && spent <= 2 * MAX_POD_VALUES;
      Optional<PodTemplate> submitted = fits ? Optional.of(review.pod().copy()) : Optional.empty();
      pods.add(new Pod(review, steps, submitted, stepsToCopy));
    }
  }

  void run() {
    for (Pod pod : pods) {
      var report = new SimulationReport(pod.review(), () -> simulate(pod, null));
      for (Applied<?> policy : notEnforced(pod)) {
        simulate(pod, policy)
            .ifPresentOrElse(
                result -> report.add(policy, result), () -> report.addTooLarge(policy));
      }
    }
  }

  private static List<Applied<?>> notEnforced(Pod pod) {
    List<Applied<?>> policies = new ArrayList<>();
    for (Pipeline.Step step : pod.steps().all()) {
      if (!step.policyTypes().isEmpty()) {
        PodTemplate toMatch = step.feature().podToMatch(pod.review().pod());
        pod.review().policiesMatching(toMatch).notEnforced().stream()
            .filter(policy -> step.policyTypes().contains(policy.policy().header().type()))
            .forEach(policies::add);
      }
    }
    return policies;
  }

  /** Empty once the simulations are past their budget. That never denies the workload. */
  private Optional<Simulation> simulate(Pod pod, @Nullable Applied<?> policy) {
    if (pod.submitted().isEmpty() || spent + pod.stepsToCopy() > MAX_STEPS) {
      return Optional.empty();
    }
    var simulation = new Simulation(policy, pod.submitted().get().copy());
    try {
      var steps = new Steps(pipeline, new PodReview(pod.review(), simulation));
      steps.mutate();
      simulation.ofChanges().addAll(simulation.own().asReported());
      if (workload.runsChecks()) {
        steps.check();
      }
    } catch (MalformedWorkloadException e) {
      simulation
          .otherDenials()
          .add(
              Finding.denial(Finding.Reason.INVALID, Finding.BUILT_IN)
                  .saying("could not be reviewed", e.problem().toString()));
    }
    spent += pod.stepsToCopy() + simulation.budget().spent();
    return Optional.of(simulation);
  }
}

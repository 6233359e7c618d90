package dev.podwright.engine;

import dev.podwright.api.Mode;
import dev.podwright.policy.Applied;
import dev.podwright.policy.CompiledPolicyException;
import dev.podwright.policy.PolicyType;
import dev.podwright.workload.PodTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Warn, Audit and exceptions, for every feature. A policy that is not enforced is run as if it
 * were, on a copy of the pod, and what it changes or denies there is reported. So the use of an
 * exception is recorded exactly where it made a difference.
 *
 * @param steps those of the real review
 */
record Simulator(Pipeline pipeline, PodReview review, List<Pipeline.Step> steps) {
  /** The policy that one simulation is about, and what its feature has reported for it. */
  record Simulation(Applied<?> policy, List<Finding> findings) {}

  /** Reports what the policies of one step would change. */
  void reportChanges(int step) {
    simulate(step, Finding.Level.CHANGED, Feature::mutate);
  }

  /** Reports what the policies of one step would deny, once they had made their changes. */
  void reportViolations(int step) {
    simulate(
        step,
        Finding.Level.DENY,
        feature -> {
          feature.mutate();
          feature.check();
        });
  }

  private void simulate(int step, Finding.Level wanted, Consumer<Feature> run) {
    List<PolicyType<?>> types = steps.get(step).policyTypes();
    if (types.isEmpty() || !review.workload().policies.mayLeaveSomeUnenforced()) {
      return;
    }
    for (Applied<?> policy :
        review.policiesMatching(steps.get(step).feature().podToMatch(review.pod())).notEnforced()) {
      if (types.contains(policy.policy().header().type())) {
        var simulation = new Simulation(policy, new ArrayList<>());
        PodReview copy = review.copyFor(simulation);
        run.accept(pipeline.stepsFor(copy).get(step).feature());
        simulation.findings().removeIf(finding -> finding.level() != wanted);
        report(simulation, copy.pod());
      }
    }
  }

  private void report(Simulation simulation, PodTemplate copy) {
    Applied<?> policy = simulation.policy();
    if (simulation.findings().isEmpty()) {
      return;
    }
    if (!policy.lifted()) {
      Finding.Level level = policy.mode() == Mode.Warn ? Finding.Level.WARN : Finding.Level.AUDIT;
      simulation.findings().forEach(finding -> review.report(finding.withLevel(level)));
      return;
    }
    List<ImagesByPath> versions = List.of(new ImagesByPath(review.pod()), new ImagesByPath(copy));
    for (Finding finding : simulation.findings()) {
      CompiledPolicyException exception =
          versions.stream()
              .flatMap(images -> images.at(finding.field()).flatMap(policy::exceptionFor).stream())
              .findFirst()
              .orElse(policy.exceptions().get(0));
      review.report(finding.withLevel(Finding.Level.EXCEPTED).withException(exception));
    }
  }
}

package dev.podwright.engine;

import dev.podwright.policy.Policies;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the features over a workload's pod templates: all their changes, then all their checks. */
public final class Engine {
  private final Pipeline pipeline;
  private final WorkloadKinds kinds;

  public Engine(Pipeline pipeline, WorkloadKinds kinds) {
    this.pipeline = pipeline;
    this.kinds = kinds;
  }

  /**
   * Reviews a submission, which is left unchanged.
   *
   * @throws MalformedWorkloadException when a field that is read has the wrong type
   */
  public Decision review(Stage stage, Submission submission, Policies policies, Facts facts) {
    if (submission.isMirrorPod()) {
      return Decision.unreviewed(submission.object());
    }
    ReviewPlan plan = ReviewPlan.of(stage, submission);
    var workload = new WorkloadReview(plan, submission, policies, kinds, facts);
    List<PodReview> reviews = new ArrayList<>();
    for (PodTemplate pod : workload.templatesToReview()) {
      var review = new PodReview(workload, pod);
      reviews.add(review);
      if (!review.knowsItsPolicies()) {
        // Until it is known which policies apply, it is not known which registries are forbidden.
        break;
      }
      run(review, workload);
    }
    if (plan.checksWorkload()) {
      pipeline.checkWorkload(submission).forEach(workload.findings::add);
    }
    return workload.decide(reviews);
  }

  private void run(PodReview review, WorkloadReview workload) {
    List<Pipeline.Step> steps = pipeline.stepsFor(review);
    var simulator = new Simulator(pipeline, review, steps);
    switch (workload.plan.changes()) {
      case NONE -> {}
      case ANNOTATIONS -> steps.forEach(step -> step.feature().annotate());
      case ALL -> mutate(review, steps, simulator);
    }
    boolean checks =
        switch (workload.plan.checks()) {
          case NEVER -> false;
          case IF_DENIED -> workload.findings.hasDenial();
          case ALWAYS -> true;
        };
    for (int i = 0; checks && i < steps.size(); i++) {
      steps.get(i).feature().check();
      simulator.reportViolations(i);
    }
  }

  private static void mutate(PodReview review, List<Pipeline.Step> steps, Simulator simulator) {
    PodTemplate pod = review.pod();
    review.stored().ifPresent(stored -> OriginalImages.keepStored(pod, stored));
    Map<String, String> before = pod.imagesByKey();
    for (int i = 0; i < steps.size(); i++) {
      steps.get(i).feature().mutate();
      review.selectAgainIfNeeded();
      simulator.reportChanges(i);
    }
    OriginalImages.record(pod, before);
    MutatedBy.record(review);
  }
}

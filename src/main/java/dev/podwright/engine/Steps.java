package dev.podwright.engine;

import dev.podwright.policy.Applied;
import dev.podwright.policy.UnreadablePolicy;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.Map;

/** The features of one pod's review, real or simulated, run in order. */
record Steps(PodReview review, List<Pipeline.Step> all) {
  Steps(Pipeline pipeline, PodReview review) {
    this(review, pipeline.stepsFor().apply(review));
  }

  void annotate() {
    all.forEach(step -> step.feature().annotate());
  }

  void mutate() {
    PodTemplate pod = review.pod();
    review.stored().ifPresent(stored -> OriginalImages.keepStored(pod, stored));
    Map<String, String> before = pod.imagesByKey();
    for (Pipeline.Step step : all) {
      review.stored().ifPresentOrElse(step.feature()::mutateUpdate, step.feature()::mutate);
      // A step that changes labels or placement changes which policies the later steps get.
      review.matchPolicies();
    }
    OriginalImages.record(pod, before);
  }

  void check() {
    all.forEach(step -> step.feature().check());
    for (Applied<UnreadablePolicy> policy : review.policies(UnreadablePolicy.class)) {
      if (review.images().newOrChanged().stream()
          .anyMatch(image -> policy.appliesTo(image.value()))) {
        review.deny(
            policy,
            Finding.denial(Finding.Reason.VIOLATION, policy.id())
                .saying(
                    "this policy has a mistake, so it cannot be told what it allows",
                    "Ask your platform team to fix it; its status says what is wrong."));
      }
    }
  }
}

package dev.podwright.images;

import dev.podwright.engine.Finding;
import dev.podwright.engine.PodReview;
import dev.podwright.policy.Applied;
import dev.podwright.workload.ImageField;

/** Reports what one policy has to say about one image. */
record ImageReport(
    PodReview review,
    ImagePolicyResolver images,
    Applied<CompiledImagePolicy> policy,
    ImageField field) {
  void deny(Finding.Reason reason, String problem, String remedy) {
    images.markRefused(field);
    review.denyImage(policy, reason, field, problem, remedy);
  }

  void missing() {
    deny(
        Finding.Reason.VIOLATION,
        "does not exist in its registry",
        "Check its name and its tag. If they are right, ask your platform team to mirror it.");
  }

  void signaturesNotChecked() {
    notChecked("must be signed, and its signatures were not looked up");
  }

  void warn(Finding.Reason reason, String problem, String remedy) {
    review.report(Finding.warning(reason, policy.id()).at(field).saying(problem, remedy));
  }

  void notChecked(String problem) {
    review.report(Finding.notChecked(policy.id()).at(field).saying(problem));
  }
}

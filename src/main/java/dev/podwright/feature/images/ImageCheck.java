package dev.podwright.feature.images;

import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PodReview;
import dev.podwright.image.ImageReference;
import dev.podwright.image.InvalidReferenceException;
import dev.podwright.policy.Applied;
import dev.podwright.workload.ImageField;

/** Judges one image against each ImagePolicy. */
record ImageCheck(PodReview review, ImagePolicyResolver images, ImageField field) {
  void run() {
    ImageReference image;
    try {
      image = ImageReference.parse(field.value());
    } catch (InvalidReferenceException e) {
      for (Applied<CompiledImagePolicy> policy : images.policies()) {
        if (policy.policy().restricts() && policy.covers(field.value())) {
          deny(
              policy,
              Finding.Reason.INVALID,
              "is not an image reference: " + e.reason(),
              "Write it as registry/repository:tag.");
        }
      }
      return;
    }
    images.policies().forEach(policy -> check(policy, image));
  }

  private void check(Applied<CompiledImagePolicy> policy, ImageReference image) {
    if (ImagePolicyResolver.refusals(policy, image).isEmpty()) {
      if (!review.isMutating()
          && ImagePolicyResolver.needsDigest(policy, image)
          && !images.isForbidden(image)) {
        deny(policy, Finding.Reason.NOT_MUTATED, "is not pinned to a digest", "");
      }
      return;
    }
    RewriteResult rewritten = images.rewrite(image);
    boolean undecided = images.isUndecided(field);
    for (CompiledImagePolicy.Refusal refusal :
        ImagePolicyResolver.refusals(policy, undecided ? rewritten.likelyImage() : image)) {
      if (!rewritten.image().equals(image)
          && ImagePolicyResolver.refusals(policy, rewritten.image()).isEmpty()) {
        deny(
            policy,
            Finding.Reason.NOT_MUTATED,
            refusal.problem(),
            "It should have become " + rewritten.image() + ".");
      } else {
        String why =
            rewritten
                .halt()
                .filter(halt -> !undecided)
                .map(halt -> ", and was not rewritten because " + halt.explanation())
                .orElse("");
        deny(policy, Finding.Reason.VIOLATION, refusal.problem() + why, refusal.remedy());
      }
    }
  }

  private void deny(
      Applied<CompiledImagePolicy> policy, Finding.Reason reason, String problem, String remedy) {
    String origin =
        review
            .images()
            .claimedOriginal(field)
            .map(original -> "(submitted as " + Text.quote(original) + ") ")
            .orElse("");
    review.deny(
        policy,
        Finding.denial(reason, policy.id())
            .at(review.images().asAdmitted(field))
            .saying(origin + problem, remedy));
  }
}

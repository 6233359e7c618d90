package dev.podwright.feature.images;

import dev.podwright.engine.Answer;
import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Finding.Level;
import dev.podwright.engine.PodReview;
import dev.podwright.engine.Rewriting;
import dev.podwright.image.ImageReference;
import dev.podwright.policy.Curated;
import dev.podwright.policy.ImageRules;
import dev.podwright.workload.ImageField;
import java.util.ArrayList;
import java.util.List;

/** Applies ImagePolicies and CuratedImages to every image that a pod names. */
public final class ImageFeature implements Feature {
  @Override
  public void mutate(PodReview review) {
    if (review.stored().isPresent()) {
      review.pod().images().forEach(field -> new Curation(review, field).keepStoredPullPolicy());
    }
    if (review.policies(ImageRules.class).isEmpty() && review.policies(Curated.class).isEmpty()) {
      return;
    }
    for (ImageField field : review.submittedImages()) {
      // What does not parse is left for the check to report.
      ImageReference.tryParse(field.value()).ifPresent(image -> mutate(review, field, image));
    }
  }

  private static void mutate(PodReview review, ImageField field, ImageReference submitted) {
    Rewriting rewriting = Rewriting.of(submitted, review.enforcedImageRules(), review);
    rewriting
        .halt()
        .ifPresent(
            halt -> {
              String value = rewriting.image().toString();
              if (halt.cause() == Rewriting.Cause.NOT_CHECKED) {
                review.markUnsettled(field);
                review.report(
                    new Finding(
                        Level.NOT_CHECKED,
                        halt.policy().id(),
                        field.path(),
                        value,
                        "becomes " + halt.target() + " if the registry has that",
                        ""));
              } else if (halt.cause() == Rewriting.Cause.FAULT
                  && !review.forbids(rewriting.image())) {
                review.report(
                    new Finding(
                        Level.WARN,
                        halt.policy().id(),
                        field.path(),
                        value,
                        "was not rewritten: " + halt.explanation(),
                        ""));
              }
            });
    ImageReference image =
        review.isUnsettled(field)
            ? rewriting.image()
            : pin(review, field, new Curation(review, field).pin(rewriting.image()));
    field.set(image.toString());
    rewriting.by().forEach(review::changedBy);
    for (ImageRules policy : review.policies(ImageRules.class)) {
      if (!policy.enforced()) {
        reportWouldChange(review, field, image, policy);
      }
    }
  }

  private static ImageReference pin(PodReview review, ImageField field, ImageReference image) {
    for (ImageRules policy : review.enforcedImageRules()) {
      if (policy.pins(image) && !image.hasDigest() && !review.forbids(image)) {
        return pin(review, field, image, policy);
      }
    }
    return image;
  }

  private static ImageReference pin(
      PodReview review, ImageField field, ImageReference image, ImageRules pinning) {
    Answer<String> answer = review.digestOf(image);
    if (answer instanceof Answer.Found<String> found) {
      review.changedBy(pinning);
      return image.pinnedTo(found.value());
    }
    String policy = pinning.id();
    if (answer instanceof Answer.NotChecked) {
      review.report(
          new Finding(
              Level.NOT_CHECKED,
              policy,
              field.path(),
              image.toString(),
              "will be pinned to its digest",
              ""));
    } else {
      String remedy =
          answer.isPassingFailure()
              ? "Submit it again shortly"
              : "Check the image's name, its tag and the pod's imagePullSecrets";
      review.report(
          new Finding(
              Level.DENY,
              policy,
              field.path(),
              image.toString(),
              "cannot be pinned to a digest: " + answer.whyNot(),
              remedy + ", or add the digest yourself (@sha256:...)."));
    }
    return image;
  }

  private static void reportWouldChange(
      PodReview review, ImageField field, ImageReference image, ImageRules policy) {
    ImageReference wouldBe = rewriteAsIfEnforced(review, image, policy).likelyImage();
    List<String> changes = new ArrayList<>();
    if (!wouldBe.equals(image)) {
      changes.add("rewritten to " + wouldBe);
    }
    if (policy.pins(wouldBe) && !wouldBe.hasDigest()) {
      changes.add("pinned to its digest");
    }
    if (!changes.isEmpty()) {
      review.report(
          new Finding(
              Level.of(policy),
              policy.id(),
              field.path(),
              image.toString(),
              "would be " + String.join(" and ", changes),
              ""));
    }
  }

  static Rewriting rewriteAsIfEnforced(PodReview review, ImageReference image, ImageRules policy) {
    List<ImageRules> policies =
        review.policies(ImageRules.class).stream()
            .filter(other -> other.enforced() || other.equals(policy))
            .toList();
    return Rewriting.of(image, policies, review);
  }

  @Override
  public void check(PodReview review) {
    List<ImageRules> policies = review.policies(ImageRules.class);
    if (!policies.isEmpty()) {
      review.submittedImages().forEach(field -> new ImageCheck(review, field).against(policies));
    }
  }
}

package dev.podwright.images;

import dev.podwright.base.json.Json;
import dev.podwright.engine.ImageResolver;
import dev.podwright.engine.PodReview;
import dev.podwright.image.ImageReference;
import dev.podwright.policy.Applied;
import dev.podwright.workload.ImageField;
import java.util.Optional;
import java.util.function.Predicate;

/** Gives an image the digest of the CuratedImage that names its tag. */
record CuratedPinning(
    PodReview review,
    ImageResolver images,
    ImageField field,
    Optional<String> storedPullPolicy,
    Predicate<ImageField> keepsPullPolicy) {
  private static final String IF_NOT_PRESENT = "IfNotPresent";

  /** {@code image} is as it is after rewriting. */
  ImageReference pin(ImageReference image) {
    // A TrainingRuntime outlives many digests, and the pods that are made from it are pinned.
    if (image.hasDigest() || review.submission().kind().isTrainingRuntime()) {
      return image;
    }
    Optional<CompiledCuratedImage> curated =
        curatedFor(review, images, image).filter(found -> !images.isForbidden(image));
    if (curated.isEmpty()) {
      return image;
    }
    // Only now: an admission plugin that sets Always again then has the last word.
    if (storedPullPolicy.isEmpty() && !keepsPullPolicy.test(field)) {
      field.parent().put(pullPolicyField(field), IF_NOT_PRESENT);
    }
    review.changedBy(curated.get().id());
    return image.pinnedTo(curated.get().digest());
  }

  /** The first that names the image's tag and has a digest. */
  static Optional<CompiledCuratedImage> curatedFor(
      PodReview review, ImageResolver images, ImageReference image) {
    for (Applied<CompiledCuratedImage> curated : review.policies(CompiledCuratedImage.class)) {
      if (!curated.policy().digest().isEmpty() && names(images, curated.policy(), image)) {
        return Optional.of(curated.policy());
      }
    }
    return Optional.empty();
  }

  /**
   * An update cannot change a pull policy, and a re-apply would set it back to the submitted one.
   */
  void keepStoredPullPolicy() {
    if (field.value().contains("@")
        && review.images().claimedOriginal(field).isPresent()
        && storedPullPolicy.filter(IF_NOT_PRESENT::equals).isPresent()) {
      field.parent().put(pullPolicyField(field), IF_NOT_PRESENT);
    }
  }

  /**
   * A namespace may have a mirror of its own. A rule that swaps in another image ends the match.
   */
  private static boolean names(
      ImageResolver images, CompiledCuratedImage curated, ImageReference image) {
    return curated.resolved().isOrPins(image)
        || (curated.image().effectiveTag().equals(image.effectiveTag())
            && lastSegment(curated.image()).equals(lastSegment(image))
            && images.resolvesTo(
                curated.image().spelling() + ":" + image.effectiveTag(), image.toString()));
  }

  private static String lastSegment(ImageReference image) {
    return image.repository().substring(image.repository().lastIndexOf('/') + 1);
  }

  static String pullPolicy(ImageField field) {
    return Json.text(field.parent(), pullPolicyField(field));
  }

  static String pullPolicyField(ImageField field) {
    return field.field().equals("image") ? "imagePullPolicy" : "pullPolicy";
  }
}

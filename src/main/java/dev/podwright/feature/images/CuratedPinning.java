package dev.podwright.feature.images;

import dev.podwright.base.json.Json;
import dev.podwright.engine.ImageResolver;
import dev.podwright.engine.PodReview;
import dev.podwright.image.ImageReference;
import dev.podwright.policy.Applied;
import dev.podwright.workload.ImageField;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Gives an image the digest of the CuratedImage that names its tag. */
record CuratedPinning(
    PodReview review,
    ImageResolver images,
    ImageField field,
    Predicate<ImageField> keepsPullPolicy) {
  private static final String IF_NOT_PRESENT = "IfNotPresent";

  /** {@code image} is as it is after rewriting. */
  ImageReference pin(ImageReference image) {
    // A blueprint outlives many digests, and the pods that are made from it are pinned.
    List<CompiledCuratedImage> all =
        review.policies(CompiledCuratedImage.class).stream().map(Applied::policy).toList();
    if (all.isEmpty()
        || image.hasDigest()
        || review.submission().kind().isBlueprint()
        || images.isForbidden(image)) {
      return image;
    }
    for (CompiledCuratedImage curated : all) {
      if (!curated.digest().isEmpty() && names(curated, image)) {
        // Only now: an admission plugin that sets Always again then has the last word.
        if (storedPullPolicy().isEmpty() && !keepsPullPolicy.test(field)) {
          field.parent().put(pullPolicyField(), IF_NOT_PRESENT);
        }
        review.changedBy(curated.id());
        return image.pinnedTo(curated.digest());
      }
    }
    return image;
  }

  /**
   * An update cannot change a pull policy, and a re-apply would set it back to the submitted one.
   */
  void keepStoredPullPolicy() {
    if (field.value().contains("@")
        && review.images().claimedOriginal(field).isPresent()
        && storedPullPolicy().filter(IF_NOT_PRESENT::equals).isPresent()) {
      field.parent().put(pullPolicyField(), IF_NOT_PRESENT);
    }
  }

  /**
   * A namespace may have a mirror of its own. A rule that swaps in another image ends the match.
   */
  private boolean names(CompiledCuratedImage curated, ImageReference image) {
    return curated.resolved().isOrPins(image)
        || (curated.image().effectiveTag().equals(image.effectiveTag())
            && lastSegment(curated.image()).equals(lastSegment(image))
            && images.resolvesTo(
                curated.image().spelling() + ":" + image.effectiveTag(), image.toString()));
  }

  private static String lastSegment(ImageReference image) {
    return image.repository().substring(image.repository().lastIndexOf('/') + 1);
  }

  private String pullPolicyField() {
    return field.field().equals("image") ? "imagePullPolicy" : "pullPolicy";
  }

  private Optional<String> storedPullPolicy() {
    return review.stored().stream()
        .flatMap(stored -> stored.images().stream())
        .filter(stored -> stored.key().equals(field.key()))
        .map(stored -> Json.text(stored.parent(), pullPolicyField()))
        .findFirst();
  }
}

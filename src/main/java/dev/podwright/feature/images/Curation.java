package dev.podwright.feature.images;

import dev.podwright.api.Annotations;
import dev.podwright.engine.PodReview;
import dev.podwright.image.ImageReference;
import dev.podwright.json.Json;
import dev.podwright.policy.Curated;
import dev.podwright.policy.Defaults;
import dev.podwright.policy.Setting;
import dev.podwright.workload.ImageField;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives an image the digest of the CuratedImage that names its tag. */
record Curation(PodReview review, ImageField field) {
  private static final String IF_NOT_PRESENT = "IfNotPresent";

  /** {@code image} is as it is after rewriting. */
  ImageReference pin(ImageReference image) {
    // A blueprint outlives many digests, and the pods that are made from it are pinned.
    List<Curated> all = review.policies(Curated.class);
    if (all.isEmpty()
        || image.hasDigest()
        || review.submission().kind().isBlueprint()
        || review.forbids(image)) {
      return image;
    }
    for (Curated curated : all) {
      if (!curated.digest().isEmpty() && names(curated, image)) {
        // Only now: an admission plugin that sets Always again then has the last word.
        if (storedPullPolicy().isEmpty() && !defaultsSetPullPolicy()) {
          field.parent().put(pullPolicyField(), IF_NOT_PRESENT);
        }
        review.changedBy(curated);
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
        && review.claimedOriginal(field).isPresent()
        && storedPullPolicy().filter(IF_NOT_PRESENT::equals).isPresent()) {
      field.parent().put(pullPolicyField(), IF_NOT_PRESENT);
    }
  }

  /**
   * A namespace may have a mirror of its own. A rule that swaps in another image ends the match.
   */
  private boolean names(Curated curated, ImageReference image) {
    return curated.resolved().isOrPins(image)
        || (curated.image().effectiveTag().equals(image.effectiveTag())
            && lastSegment(curated.image()).equals(lastSegment(image))
            && review.standsFor(
                image.toString(), curated.image().spelling() + ":" + image.effectiveTag()));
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

  /**
   * Also where the submitter wrote the default's value, so that the annotation does not list it.
   */
  private boolean defaultsSetPullPolicy() {
    String added = review.pod().annotation(Annotations.DEFAULTS);
    return Stream.concat(
            Setting.of(Json.record(added.contains("imagePullPolicy") ? added : "")).stream(),
            review.enforced(Defaults.class).stream()
                .flatMap(defaults -> defaults.settings().stream()))
        .flatMap(setting -> setting.forContainers(list -> List.of(field.key())).stream())
        .map(Setting::field)
        .anyMatch(
            set ->
                set.last().field().equals("imagePullPolicy")
                    && set.steps().size() == 3
                    && field.key().equals(set.steps().get(1).key())
                    && field.path().contains("." + set.steps().get(1).field() + "["));
  }
}

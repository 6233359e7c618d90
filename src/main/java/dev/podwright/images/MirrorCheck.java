package dev.podwright.images;

import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageToCopy;
import dev.podwright.image.ImageReference;
import dev.podwright.workload.ImageField;
import java.util.List;
import java.util.Optional;

/** Says whether one image belongs in the list of those to mirror, once it has been judged. */
record MirrorCheck(ImagePolicyResolver images, ImageField field) {
  /** Only Microsoft can push there. */
  private static final String MCR = "mcr.microsoft.com";

  Optional<ImageToCopy> imageToCopy() {
    return images.submitted(field).flatMap(this::imageToCopy);
  }

  private Optional<ImageToCopy> imageToCopy(ImageReference submitted) {
    // By digest alone where there is one, so that a manifest cannot move a tag in the mirror.
    String source = submitted.canonical().toString();
    ImageReference target = images.rewrite(submitted).target();
    if (!target.isOfSameRepository(submitted) && !images.isForbidden(target)) {
      Answer<?> there = images.exists(target);
      if (!(there instanceof Answer.Found)) {
        return Optional.of(
            new ImageToCopy(
                source,
                Optional.of(placeToFill(submitted, target).canonical().toString()),
                there instanceof Answer.Missing));
      }
    }
    return images.wasRefused(field)
        ? Optional.of(new ImageToCopy(source, Optional.empty(), true))
        : Optional.empty();
  }

  private ImageReference placeToFill(ImageReference submitted, ImageReference target) {
    return Failover.of(images, target).map(Failover::places).orElse(List.of()).stream()
        .filter(
            place ->
                !place.registry().equals(MCR)
                    && !place.isOfSameRepository(submitted)
                    && !images.isForbidden(place))
        .findFirst()
        .orElse(target);
  }
}

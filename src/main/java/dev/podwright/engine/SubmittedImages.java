package dev.podwright.engine;

import dev.podwright.workload.ImageField;
import dev.podwright.workload.PodTemplate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The images of a pod under review, and what the submitter wrote for them. */
public final class SubmittedImages {
  private final PodTemplate pod;
  private final @Nullable PodTemplate stored;

  private final Set<String> replaced = new HashSet<>();
  private OriginalImages record = OriginalImages.NONE;
  private @Nullable Map<String, ImageField> byKey;

  SubmittedImages(PodTemplate pod, @Nullable PodTemplate stored) {
    this.pod = pod;
    this.stored = stored;
  }

  /** All of them, less those that an update leaves as they are stored. */
  public List<ImageField> newOrChanged() {
    Map<String, String> unchanged = stored == null ? Map.of() : stored.imagesByKey();
    List<ImageField> images = pod.images();
    images.removeIf(image -> image.value().equals(unchanged.get(image.key())));
    return images;
  }

  /** Puts in another image altogether, which later steps treat as if it had been submitted. */
  public void replace(ImageField field, String image) {
    field.set(image);
    replaced.add(field.key());
  }

  /** This pod's field for an image of a copy of it. Call it only once the pod is complete. */
  Optional<ImageField> counterpartOf(ImageField other) {
    if (byKey == null) {
      byKey =
          pod.images().stream()
              .collect(Collectors.toMap(ImageField::key, image -> image, (first, second) -> first));
    }
    return Optional.ofNullable(byKey.get(other.key()));
  }

  /** What the pod says that an image was before it was rewritten. A submitter can forge this. */
  public Optional<String> claimedOriginal(ImageField field) {

    record = record.rereadIfChanged(pod);
    return replaced.contains(field.key())
        ? Optional.empty()
        : record.submitted(field.key(), field.value());
  }
}

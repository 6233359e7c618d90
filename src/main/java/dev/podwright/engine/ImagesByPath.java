package dev.podwright.engine;

import dev.podwright.image.ImageReference;
import dev.podwright.workload.ImageField;
import dev.podwright.workload.PodTemplate;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds the image that a finding is about, from the finding's field. */
final class ImagesByPath {
  private final Map<String, ImageField> fields = new HashMap<>();

  ImagesByPath(PodTemplate pod) {
    pod.images().forEach(image -> fields.put(image.path(), image));
  }

  /** {@code path} names an image or a container. Empty for any other field. */
  Optional<ImageReference> at(String path) {
    return Optional.ofNullable(fields.getOrDefault(path, fields.get(path + ".image")))
        .flatMap(field -> ImageReference.tryParse(field.value()));
  }
}

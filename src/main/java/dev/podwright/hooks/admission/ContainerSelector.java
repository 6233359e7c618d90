package dev.podwright.hooks.admission;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.HookSpec;
import dev.podwright.base.text.Globs;
import dev.podwright.base.text.Problem;
import dev.podwright.image.ImagePattern;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.Quantities;
import dev.podwright.policy.FieldChecks;
import dev.podwright.workload.Container;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The containers that a hook is for.
 *
 * @param resources empty for any container
 * @param images empty for any image
 */
record ContainerSelector(
    List<String> regular,
    List<String> init,
    List<String> excluded,
    List<String> resources,
    List<ImagePattern> images) {

  /** The field of the hook that a container does not meet. */
  enum Mismatch {
    CONTAINERS("it is not among the hook's containers"),
    INIT_CONTAINERS("it is not among the hook's initContainers"),
    EXCLUDED("it is among the hook's excludeContainers"),
    RESOURCES("it asks for none of when.resources"),
    IMAGES("its image is under none of when.images");

    final String clause;

    Mismatch(String clause) {
      this.clause = clause;
    }
  }

  static ContainerSelector compile(HookSpec spec, List<Problem> problems) {
    HookSpec.When when = requireNonNullElse(spec.when(), new HookSpec.When(null, null));
    var glob = FieldChecks.Name.LABEL_GLOB;
    return new ContainerSelector(
        FieldChecks.names(
            requireNonNullElse(spec.containers(), List.of("*")), "spec.containers", glob, problems),
        FieldChecks.names(spec.initContainers(), "spec.initContainers", glob, problems),
        FieldChecks.names(spec.excludeContainers(), "spec.excludeContainers", glob, problems),
        FieldChecks.names(
            when.resources(), "spec.when.resources", FieldChecks.Name.RESOURCE_GLOB, problems),
        FieldChecks.each(
            when.images(),
            "spec.when.images",
            (text, field) -> FieldChecks.imagePattern(text, field, problems)));
  }

  /** Empty when the hook is for this container. */
  Optional<Mismatch> mismatch(Container container) {
    boolean isInit = container.role() == Container.Role.INIT;
    if (!Globs.anyMatches(isInit ? init : regular, container.name())) {
      return Optional.of(isInit ? Mismatch.INIT_CONTAINERS : Mismatch.CONTAINERS);
    }
    if (Globs.anyMatches(excluded, container.name())) {
      return Optional.of(Mismatch.EXCLUDED);
    }
    if (!resources.isEmpty() && !asksForAResource(container)) {
      return Optional.of(Mismatch.RESOURCES);
    }
    return images.isEmpty() || hasAnImage(container)
        ? Optional.empty()
        : Optional.of(Mismatch.IMAGES);
  }

  /** Charts often write a limit of 0 for a container that has no GPU. */
  private boolean asksForAResource(Container container) {
    return Stream.of("limits", "requests")
        .flatMap(bound -> container.node().path("resources").path(bound).propertyStream())
        .anyMatch(
            resource ->
                Globs.anyMatches(resources, resource.getKey())
                    && Quantities.parse(resource.getValue())
                        .filter(amount -> amount.signum() > 0)
                        .isPresent());
  }

  private boolean hasAnImage(Container container) {
    return ImageReference.tryParse(container.image().value())
        .filter(image -> images.stream().anyMatch(pattern -> pattern.matches(image)))
        .isPresent();
  }
}

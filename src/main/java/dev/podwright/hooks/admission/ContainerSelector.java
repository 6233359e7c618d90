package dev.podwright.hooks.admission;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.HookSpec;
import dev.podwright.base.text.Globs;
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

  static ContainerSelector compile(HookSpec spec, FieldChecks checks) {
    HookSpec.When when = requireNonNullElse(spec.when(), new HookSpec.When(null, null));
    var glob = FieldChecks.Name.LABEL_GLOB;
    return new ContainerSelector(
        checks.names(requireNonNullElse(spec.containers(), List.of("*")), "spec.containers", glob),
        checks.names(spec.initContainers(), "spec.initContainers", glob),
        checks.names(spec.excludeContainers(), "spec.excludeContainers", glob),
        checks.names(when.resources(), "spec.when.resources", FieldChecks.Name.RESOURCE_GLOB),
        FieldChecks.each(when.images(), "spec.when.images", checks::imagePattern));
  }

  /** Why the hook is not for this container, as a clause. Empty when it is. */
  Optional<String> mismatch(Container container) {
    boolean isInit = container.role() == Container.Role.INIT;
    if (!Globs.anyMatches(isInit ? init : regular, container.name())) {
      return Optional.of(
          isInit
              ? "it is not among the hook's initContainers"
              : "it is not among the hook's containers");
    }
    if (Globs.anyMatches(excluded, container.name())) {
      return Optional.of("it is among the hook's excludeContainers");
    }
    if (!resources.isEmpty() && !asksForAResource(container)) {
      return Optional.of("it asks for none of when.resources");
    }
    return images.isEmpty() || hasAnImage(container)
        ? Optional.empty()
        : Optional.of("its image is under none of when.images");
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
        .flatMap(image -> ImagePattern.firstMatch(images, image))
        .isPresent();
  }
}

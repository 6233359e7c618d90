package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.podwright.api.CuratedImageSpec;
import dev.podwright.base.text.Text;
import dev.podwright.engine.ImageCommands;
import dev.podwright.k8s.Cause;
import dev.podwright.registry.lookup.Inspection;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Checks an image against its CuratedImage's requiredCommand and requireNonRoot. This catches
 * mistakes, and proves nothing about its origin.
 */
final class ImageRequirements {
  private static final Pattern NON_ROOT = Pattern.compile("0*[1-9][0-9]*(:.*)?");

  private ImageRequirements() {}

  /** Every architecture must pass. */
  static Optional<Cause> unmet(CuratedImageSpec spec, Inspection image) {
    for (Inspection.Build build : image.builds()) {
      String subject =
          image.digest()
              + (build.architecture().equals(ImageCommands.ANY)
                  ? ""
                  : " for " + build.architecture());
      String command =
          Stream.concat(build.command().entrypoint().stream(), build.command().cmd().stream())
              .collect(joining(" "));
      String required = spec.requiredCommand();
      if (required != null
          && !Pattern.compile("(?<!\\w)" + Pattern.quote(required) + "(?!\\w)")
              .matcher(command)
              .find()) {
        return Optional.of(
            new Cause(
                "WrongCommand",
                subject
                    + " starts with "
                    + Text.quote(command)
                    + ", which lacks "
                    + Text.quote(required)
                    + ". Push the right image, or change spec.requiredCommand."));
      }
      if (requireNonNullElse(spec.requireNonRoot(), false)
          && !NON_ROOT.matcher(build.user()).matches()) {
        return Optional.of(
            new Cause(
                "MayRunAsRoot",
                subject
                    + (build.user().isEmpty()
                        ? " has no USER"
                        : " has the USER " + Text.quote(build.user()))
                    + ". Build it with a numeric USER other than 0: the kubelet cannot tell whether a name is root's."));
      }
    }
    return Optional.empty();
  }
}

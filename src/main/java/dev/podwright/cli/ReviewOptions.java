package dev.podwright.cli;

import dev.podwright.app.ReviewSettings;
import dev.podwright.base.text.BadInputException;
import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.injection.HelperImage;
import dev.podwright.policy.FieldChecks;
import dev.podwright.registry.RegistriesFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that reviews workloads. */
final class ReviewOptions {
  @Option(
      names = "--helper-image",
      paramLabel = "REF",
      description =
          "Podwright's own image, which injected containers run. Default: "
              + ReviewSettings.PLACEHOLDER_REPOSITORY
              + ":<version>, a placeholder.")
  private @Nullable String helperImage;

  @Option(
      names = "--registries",
      paramLabel = "FILE",
      description = "A file with the endpoint, CA and credentials of each registry.")
  private @Nullable Path registries;

  @Mixin private final LimitOptions bundleLimits = new LimitOptions();

  @Mixin private final KindsOption kinds = new KindsOption();

  ReviewSettings settings() {
    BundleLimits limits = bundleLimits.limits();
    return new ReviewSettings(
        new HelperImage(image(), limits.maxBytes(), limits.maxFiles()),
        kinds.kinds(),
        registries == null ? RegistriesFile.NONE : RegistriesFile.load(registries));
  }

  private String image() {
    if (helperImage == null) {
      return ReviewSettings.placeholderImage();
    }
    var checks = new FieldChecks();
    return checks
        .image(helperImage, "--helper-image")
        .orElseThrow(() -> new BadInputException(checks.problems().get(0).toString()))
        .toString();
  }
}

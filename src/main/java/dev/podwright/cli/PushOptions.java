package dev.podwright.cli;

import dev.podwright.api.BundleRef;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Durations;
import dev.podwright.base.text.Text;
import dev.podwright.image.ImageReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that stage a folder. */
final class PushOptions {
  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "Default: that of the kubeconfig's context.")
  String namespace = "";

  @Option(
      names = "--claim",
      paramLabel = "NAME",
      description =
          "The claim to stage on. Default: the one labelled "
              + Claims.LABEL
              + "=true, or the only one.")
  String claim = "";

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The SourceBundle's name. Default: from the claim and the digest.")
  String name = "";

  @Option(
      names = "--oci",
      paramLabel = "REPOSITORY",
      description =
          "Push to this registry repository, with Docker's credentials, and stage from there.")
  String oci = "";

  @Option(
      names = "--pull-secret",
      paramLabel = "NAME",
      description = "With --oci: a pull secret in the namespace. May repeat.")
  List<String> pullSecrets = new ArrayList<>();

  @Option(
      names = "--run-as-user",
      paramLabel = "UID",
      description = "The user that writes to the claim. Default: 65532.")
  @Nullable Integer runAsUser;

  @Option(
      names = "--fs-group",
      paramLabel = "GID",
      description =
          "The staging pod's fsGroup, which can change the group of every file on the claim.")
  @Nullable Integer fsGroup;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long to wait for staging. Default: 15m.")
  String timeout = "15m";

  @Option(
      names = "--dry-run",
      description =
          "Pack, and have the API server check everything. Nothing is staged, pushed or created.")
  boolean dryRun;

  @Mixin final ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = "--registries",
      paramLabel = "FILE",
      description = "With --oci: where registries really are, and their CA and credentials.")
  @Nullable Path registries;

  @Mixin final PackOptions packing = new PackOptions();

  /** Empty without --oci. Also refuses the other mistakes that need no cluster to see. */
  Optional<ImageReference> validatedRepository() {
    Durations.ofFlag("--timeout", timeout);
    Map.of("--claim", claim, "--name", name, "--namespace", namespace)
        .forEach(
            (flag, value) -> {
              if (!value.isEmpty() && !BundleRef.isName(value)) {
                throw new BadInputException(
                    flag
                        + ": "
                        + Text.quote(value)
                        + " is not a name. Write lower-case letters, digits, '-' and '.'.");
              }
            });
    if (oci.isEmpty()) {
      if (!pullSecrets.isEmpty()) {
        throw new BadInputException(
            "--pull-secret is for fetching from a registry. Add --oci, or leave it out.");
      }
      return Optional.empty();
    }
    return Optional.of(
        ImageReference.tryParse(oci.replaceFirst("^oci://", ""))
            .filter(target -> !target.hasDigest())
            .orElseThrow(
                () ->
                    new BadInputException(
                        "--oci: "
                            + Text.quote(oci)
                            + " is not a repository. Write registry/repository, with a tag if you want one.")));
  }
}

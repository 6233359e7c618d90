package dev.podwright.bundles.client;

import dev.podwright.api.Annotations;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.ObjectClient;
import dev.podwright.registry.RegistriesFile;
import java.util.List;
import java.util.Optional;

/**
 * What a command's flags say about the repository for bundles.
 *
 * @param pullSecrets those that the cluster needs to pull from it
 */
public record RegistryAccess(
    Optional<ImageReference> target, List<String> pullSecrets, RegistriesFile registries) {
  /** Empty for anything but a repository, with or without a tag. */
  public static Optional<ImageReference> parse(String repository) {
    return ImageReference.tryParse(repository.strip().replaceFirst("^oci://", ""))
        .filter(found -> !found.hasDigest());
  }

  public BundleRepository at(ImageReference repository) {
    return new BundleRepository(repository, pullSecrets, registries);
  }

  public Optional<BundleRepository> named() {
    return target.map(this::at);
  }

  public Optional<BundleRepository> namedOrDefault(Cluster cluster, String namespace) {
    return target.or(() -> defaultOf(cluster, namespace)).map(this::at);
  }

  private static Optional<ImageReference> defaultOf(Cluster cluster, String namespace) {
    String text =
        new ObjectClient(cluster)
            .getIfAllowed(Resource.NAMESPACES, "", namespace)
            .map(found -> Meta.annotation(found, Annotations.SOURCE_REPOSITORY))
            .orElse("");
    Optional<ImageReference> repository = parse(text);
    if (repository.isEmpty() && !text.isEmpty()) {
      throw new BadInputException(
          "Namespace %s: %s: %s is not a repository. Ask your platform team to write it as registry/repository, or give --oci."
              .formatted(Text.quote(namespace), Annotations.SOURCE_REPOSITORY, Text.quote(text)));
    }
    return repository;
  }
}

package dev.podwright.registry;

import dev.podwright.image.ImageReference;
import dev.podwright.registry.credentials.Keyring;
import java.net.URI;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Where requests for a registry's images are sent, and with which CA and credentials.
 *
 * @param endpoint a base URL with no final slash; unset for the registry itself
 * @param caPem authorities to trust there, in addition to the system's; may be empty
 * @param keyring credentials for all namespaces, where nodes pull by their own identity
 */
public record RegistryRoute(
    Optional<URI> endpoint,
    String caPem,
    Supplier<Optional<Keyring>> keyring,
    EgressPolicy egress) {
  public static final RegistryRoute DIRECT =
      new RegistryRoute(Optional.empty(), "", Optional::empty);

  public RegistryRoute(Optional<URI> endpoint, String caPem, Supplier<Optional<Keyring>> keyring) {
    this(endpoint, caPem, keyring, EgressPolicy.ANYWHERE);
  }

  /** Whether the platform team has named the address, as this endpoint or as a host. */
  boolean lists(URI address) {
    return endpoint.filter(own -> Transport.sameOrigin(own, address)).isPresent()
        || egress.listed().test(ImageReference.canonicalRegistry(address.getRawAuthority()));
  }

  /** Empty for anything but an HTTPS address. */
  public static Optional<URI> parseUrl(String text) {
    try {
      return Optional.of(URI.create(text))
          .filter(
              url ->
                  "https".equals(url.getScheme())
                      && url.getHost() != null
                      && url.getUserInfo() == null);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  URI uri(Repository repository, String path) {
    return URI.create(base(repository.registry()) + "/v2/" + repository.name() + "/" + path);
  }

  /** Plain HTTP is never guessed from a host's name: only a configured endpoint can ask for it. */
  private String base(String registry) {
    return endpoint
        .map(URI::toString)
        .orElseGet(
            () -> "https://" + (registry.equals("docker.io") ? "registry-1.docker.io" : registry));
  }
}

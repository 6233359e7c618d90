package dev.podwright.registry;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Globs;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.files.SettingsFile;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.credentials.KeyringFile;
import dev.podwright.tls.Pem;
import io.fabric8.generator.annotation.Required;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings that {@code --registries} names: the endpoint, CA and credentials of each registry.
 */
public final class RegistriesFile {
  public static final RegistriesFile NONE = new RegistriesFile(Map.of(), List.of(), false);

  private static final String ANY = "*";

  record Content(@Required Map<String, Entry> registries, @Nullable Boolean onlyListed) {}

  record Entry(
      @Nullable String endpoint, @Nullable String caFile, @Nullable String dockerConfigFile) {}

  /** Exact names first, then patterns from the longest to {@code *}. */
  private final Map<String, RegistryRoute> routes;

  private final List<KeyringFile> keyrings;

  private final EgressPolicy egress;

  private RegistriesFile(
      Map<String, RegistryRoute> routes, List<KeyringFile> keyrings, boolean onlyListed) {
    this.egress =
        new EgressPolicy(
            host ->
                routes.keySet().stream()
                    .anyMatch(name -> !name.equals(ANY) && Globs.matchesHost(name, host)),
            onlyListed);
    this.routes = routes;
    this.keyrings = keyrings;
  }

  public static RegistriesFile load(Path file) {
    Map<String, RegistryRoute> routes =
        new TreeMap<>(
            Comparator.<String, Boolean>comparing(host -> host.contains(ANY))
                .thenComparing(host -> -host.length())
                .thenComparing(Comparator.naturalOrder()));
    List<KeyringFile> keyrings = new ArrayList<>();
    Content read =
        SettingsFile.read(
            file,
            Content.class,
            "registries: {}",
            (content, problems) ->
                content
                    .registries()
                    .forEach(
                        (host, entry) -> {
                          String field = "registries." + host;
                          if (!host.matches("[^/\\s]+")) {
                            problems.add(
                                new Problem(
                                    field,
                                    "is not a registry's name. Write the host alone, such as mcr.microsoft.com, or \"*\"."));
                          }
                          Optional<URI> endpoint =
                              convert(
                                  entry.endpoint(),
                                  field + ".endpoint",
                                  RegistriesFile::endpoint,
                                  problems);
                          Optional<String> ca =
                              convert(
                                  entry.caFile(),
                                  field + ".caFile",
                                  name -> authorities(file.resolveSibling(name)),
                                  problems);
                          Optional<KeyringFile> keyring =
                              convert(
                                  entry.dockerConfigFile(),
                                  field + ".dockerConfigFile",
                                  name -> new KeyringFile(file.resolveSibling(name)),
                                  problems);
                          keyring.ifPresent(keyrings::add);
                          routes.put(
                              ImageReference.canonicalRegistry(host),
                              new RegistryRoute(
                                  endpoint,
                                  ca.orElse(""),
                                  () -> keyring.map(KeyringFile::keyring)));
                        }));

    return new RegistriesFile(routes, keyrings, requireNonNullElse(read.onlyListed(), false));
  }

  /** Each field comes from the most specific entry that sets it. */
  public RegistryRoute route(String registry) {
    List<RegistryRoute> matching =
        routes.entrySet().stream()
            .filter(
                entry -> entry.getKey().equals(ANY) || Globs.matchesHost(entry.getKey(), registry))
            .map(Map.Entry::getValue)
            .toList();
    return new RegistryRoute(
        matching.stream().flatMap(route -> route.endpoint().stream()).findFirst(),
        matching.stream()
            .map(RegistryRoute::caPem)
            .filter(pem -> !pem.isEmpty())
            .findFirst()
            .orElse(""),
        () -> matching.stream().flatMap(route -> route.keyring().get().stream()).findFirst(),
        egress);
  }

  /**
   * The route without its limits on addresses, for a command that calls only what its user names.
   */
  public RegistryRoute ownRoute(String registry) {
    RegistryRoute route = route(registry);
    return new RegistryRoute(route.endpoint(), route.caPem(), route.keyring());
  }

  /** Reads the credentials again. A file that is broken keeps its last good content. */
  public void poll() {
    keyrings.forEach(KeyringFile::reload);
  }

  private static <T> Optional<T> convert(
      @Nullable String value, String field, Function<String, T> converter, List<Problem> problems) {
    try {
      return Optional.ofNullable(value).map(converter);
    } catch (BadInputException | IllegalArgumentException e) {
      problems.add(new Problem(field, String.valueOf(e.getMessage())));
      return Optional.empty();
    }
  }

  private static URI endpoint(String text) {
    if (!text.matches("https?://([-.\\w]+|\\[[0-9a-fA-F:]+])(:[0-9]{1,5})?(/[-./\\w]*)?")) {
      throw new BadInputException(
          "is not a URL. Write it as https://host or https://host:port, without a user name.");
    }
    return URI.create(text.replaceFirst("(/v2)?/*$", ""));
  }

  public static String authorities(Path file) {
    try {
      return Pem.of(Pem.certificates(SourceFile.read(file).text()));
    } catch (GeneralSecurityException e) {
      throw new BadInputException(
          file + ": " + Text.reason(e) + ". Give the CA's certificate as PEM.", e);
    }
  }
}

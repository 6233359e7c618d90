package dev.podwright.registry;

import static dev.podwright.registry.RegistriesFile.ANY;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.image.ImageReference;
import io.fabric8.generator.annotation.Required;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of a registries file. It checks them, and converts them to routes. */
final class RegistriesReader {
  private static final String AZURE_WORKLOAD = "azure-workload";

  record Content(
      @Required Map<String, Entry> registries,
      @Nullable Boolean onlyListed,
      @Nullable Proxy proxy) {}

  record Entry(
      @Nullable String endpoint,
      @Nullable String caFile,
      @Nullable String dockerConfigFile,
      @Nullable String identity,
      @Nullable Provider credentialProvider) {}

  record Provider(
      @Required String command, @Nullable List<String> args, @Nullable Map<String, String> env) {}

  record Proxy(
      @Nullable String url, @Nullable List<String> noProxy, @Nullable Boolean fromEnvironment) {}

  private final Path file;
  private final Map<String, String> environment;
  final Map<String, RegistryRoute> routes =
      new TreeMap<>(
          Comparator.<String, Boolean>comparing(host -> host.contains(ANY))
              .thenComparing(host -> -host.length())
              .thenComparing(Comparator.naturalOrder()));
  final List<KeyringFile> keyrings = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();
  HttpProxy proxy = HttpProxy.NONE;

  RegistriesReader(Path file, Map<String, String> environment) {
    this.file = file;
    this.environment = environment;
  }

  void read(Content content, List<Problem> found) {
    content.registries().forEach(this::readEntry);
    Optional.ofNullable(content.proxy()).ifPresent(this::readProxy);
    found.addAll(problems);
  }

  private void readEntry(String host, Entry entry) {
    String field = "registries." + host;
    if (!host.matches("[^/\\s]+")) {
      problems.add(
          new Problem(
              field,
              "is not a registry's name. Write the host alone, such as mcr.microsoft.com, or \"*\"."));
    }
    Optional<URI> endpoint =
        convert(entry.endpoint(), field + ".endpoint", RegistriesReader::endpoint);
    Optional<String> ca =
        convert(
            entry.caFile(),
            field + ".caFile",
            name -> RegistriesFile.authorities(file.resolveSibling(name)));
    Optional<KeyringFile> keyring =
        convert(
            entry.dockerConfigFile(),
            field + ".dockerConfigFile",
            name -> new KeyringFile(file.resolveSibling(name)));
    keyring.ifPresent(keyrings::add);
    Optional<Identity> azure =
        convert(entry.identity(), field + ".identity", name -> azure(host, name));
    Optional<Identity> provider =
        convert(
            entry.credentialProvider(),
            field + ".credentialProvider",
            given -> provider(host, given));
    if (azure.isPresent() && provider.isPresent()) {
      problems.add(new Problem(field, "has both identity and credentialProvider. Remove one."));
    }
    routes.put(
        ImageReference.canonicalRegistry(host),
        new RegistryRoute(
            endpoint,
            ca.orElse(""),
            () -> keyring.map(KeyringFile::keyring),
            azure.or(() -> provider),
            EgressPolicy.ANYWHERE,
            false));
  }

  private Identity azure(String host, String name) {
    if (!name.equals(AZURE_WORKLOAD)) {
      throw new BadInputException(
          Text.quote(name)
              + " is not known. Write "
              + AZURE_WORKLOAD
              + ", or use credentialProvider.");
    }
    requireNoPattern(host.contains(ANY));
    return new Identity.AzureWorkload(environment);
  }

  private Identity provider(String host, Provider given) {
    requireNoPattern(host.equals(ANY) || (host.contains(ANY) && host.contains(".azurecr.")));
    if (given.command().isBlank()) {
      throw new BadInputException("has an empty command. Give the path of the program.");
    }
    List<String> command = new ArrayList<>();
    command.add(file.toAbsolutePath().resolveSibling(given.command()).toString());
    command.addAll(requireNonNullElse(given.args(), List.of()));
    return new Identity.Provider(command, requireNonNullElse(given.env(), Map.of()));
  }

  private static void requireNoPattern(boolean isPattern) {
    if (isPattern) {
      throw new BadInputException(
          "would send Podwright's token to registries that anyone can create. Give each of your registries an entry with its full name.");
    }
  }

  private void readProxy(Proxy given) {
    boolean fromEnvironment = requireNonNullElse(given.fromEnvironment(), false);
    if (fromEnvironment && given.url() != null) {
      problems.add(new Problem("proxy", "has both url and fromEnvironment. Remove one."));
    } else if (fromEnvironment) {
      convert(environment, "proxy.fromEnvironment", HttpProxy::fromEnvironment)
          .ifPresent(found -> proxy = found);
    } else if (given.url() != null) {
      convert(given.url(), "proxy.url", HttpProxy::at).ifPresent(found -> proxy = found);
    } else if (given.noProxy() != null) {
      problems.add(new Problem("proxy", "names no proxy. Add url, or fromEnvironment: true."));
    }
    List<String> exceptions = requireNonNullElse(given.noProxy(), List.of());
    for (int i = 0; i < exceptions.size(); i++) {
      convert(exceptions.get(i), "proxy.noProxy[" + i + "]", proxy::except)
          .ifPresent(found -> proxy = found);
    }
  }

  private <S, T> Optional<T> convert(@Nullable S value, String field, Function<S, T> converter) {
    try {
      return Optional.ofNullable(value).map(converter);
    } catch (BadInputException | IllegalArgumentException e) {
      problems.add(new Problem(field, String.valueOf(e.getMessage())));
      return Optional.empty();
    }
  }

  private static URI endpoint(String text) {
    if (text.contains("?ns=")) {
      throw new BadInputException(
          "has a query. Remove it: Podwright adds ?ns= with the registry's name, as containerd does.");
    }
    if (!text.matches("https?://([-.\\w]+|\\[[0-9a-fA-F:]+])(:[0-9]{1,5})?(/[-./\\w]*)?")) {
      throw new BadInputException(
          "is not a URL. Write it as https://host or https://host:port, without a user name.");
    }
    return URI.create(text.replaceFirst("(/v2)?/*$", ""));
  }
}

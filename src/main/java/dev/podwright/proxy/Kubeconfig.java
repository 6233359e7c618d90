package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One context of the user's kubeconfig, found as kubectl finds it. fabric8's reader is not used, as
 * it ignores {@code tokenFile} and {@code as}, and runs credential plugins without their protocol.
 */
record Kubeconfig(String context, String namespace, Entry cluster, Entry user) {
  private static final Path ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

  /** A cluster, user or context, and the file that its paths are relative to. */
  record Entry(Path file, JsonNode node) {
    String text(String field) {
      return Json.text(node, field);
    }

    /** What {@code field-data} holds, or else the file that {@code field} names; or "". */
    String content(String field) {
      try {
        String data = text(field + "-data");
        return !data.isEmpty()
            ? new String(Base64.getMimeDecoder().decode(data), UTF_8)
            : text(field).isEmpty() ? "" : Files.readString(file.resolveSibling(text(field)));
      } catch (IOException | IllegalArgumentException e) {
        throw fault(field, "cannot be read. Check its path and permissions, or its base64.");
      }
    }

    BadInputException fault(String field, String problem) {
      return new BadInputException(Text.printable(file.toString()) + ": " + field + ": " + problem);
    }

    @Override
    public String toString() {
      return "Entry[" + file + "]";
    }
  }

  static Kubeconfig read(Optional<Path> given, Optional<String> wanted) {
    List<Entry> files =
        given.map(List::of).orElseGet(Kubeconfig::usualFiles).stream()
            .map(Kubeconfig::parse)
            .toList();
    if (files.isEmpty() && System.getenv("KUBERNETES_SERVICE_HOST") != null) {
      return ofThisPod();
    }
    String name =
        wanted
            .or(
                () ->
                    files.stream()
                        .map(file -> file.text("current-context"))
                        .filter(text -> !text.isEmpty())
                        .findFirst())
            .orElseThrow(
                () ->
                    new BadInputException(
                        "No cluster is configured. Give --kubeconfig a file with a current context, or set KUBECONFIG."));
    Entry context = named(files, "context", name);
    return new Kubeconfig(
        name,
        context.text("namespace"),
        named(files, "cluster", context.text("cluster")),
        context.text("user").isEmpty()
            ? new Entry(context.file(), Json.object())
            : named(files, "user", context.text("user")));
  }

  private static List<Path> usualFiles() {
    String list = requireNonNullElse(System.getenv("KUBECONFIG"), "");
    return (list.isEmpty()
            ? Stream.of(
                Path.of(
                    requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")),
                    ".kube",
                    "config"))
            : Stream.of(list.split(File.pathSeparator, -1)).map(Path::of))
        .filter(Files::isRegularFile)
        .toList();
  }

  private static Entry parse(Path file) {
    SourceFile source = SourceFile.read(file);
    try {
      return new Entry(
          file.toAbsolutePath(),
          source.documents().stream().findFirst().map(Document::root).orElseGet(Json::object));
    } catch (BadInputException e) {
      // Without the parser's words, which may quote a token.
      throw new BadInputException(
          source.name() + ": is not a usable kubeconfig. Try it with `kubectl config view`.");
    }
  }

  /** The first file that has it wins. */
  private static Entry named(List<Entry> files, String kind, String name) {
    return files.stream()
        .map(
            file ->
                new Entry(file.file(), Edits.named(file.node().path(kind + "s"), name).path(kind)))
        .filter(entry -> entry.node().isObject())
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    (files.isEmpty() ? "The kubeconfig" : files.get(0).file())
                        + ": "
                        + kind
                        + "s: there is none named "
                        + Text.quote(name)
                        + ". See `kubectl config get-contexts`."));
  }

  private static Kubeconfig ofThisPod() {
    String host = requireNonNull(System.getenv("KUBERNETES_SERVICE_HOST"));
    var account =
        new Entry(
            ACCOUNT.resolve("token"),
            Json.object()
                .put(
                    "server",
                    "https://"
                        + (host.contains(":") ? "[" + host + "]" : host)
                        + ":"
                        + requireNonNullElse(System.getenv("KUBERNETES_SERVICE_PORT"), "443"))
                .put("certificate-authority", "ca.crt")
                .put("tokenFile", "token")
                .put("namespace", "namespace"));
    return new Kubeconfig("in-cluster", account.content("namespace").strip(), account, account);
  }

  URI server() {
    return address("server", Set.of("https", "http"));
  }

  Optional<URI> proxy() {
    return cluster.text("proxy-url").isEmpty()
        ? Optional.empty()
        : Optional.of(address("proxy-url", Set.of("http", "socks5")));
  }

  private URI address(String field, Set<String> schemes) {
    String text = cluster.text(field).replaceFirst("/+$", "");
    try {
      var uri = new URI(text.contains("://") ? text : "https://" + text);
      if (uri.getHost() != null && schemes.contains(String.valueOf(uri.getScheme()))) {
        return uri;
      }
    } catch (URISyntaxException e) {
      // Its message would quote a password.
    }
    throw cluster.fault(
        field,
        "is not a usable address. Write it as "
            + String.join(" or ", new TreeSet<>(schemes))
            + "://host:port.");
  }
}

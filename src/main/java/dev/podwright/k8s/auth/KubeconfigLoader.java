package dev.podwright.k8s.auth;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.databind.JsonNode;

/**
 * Finds and merges kubeconfig files by kubectl's rules. fabric8's reader is not used: it ignores
 * {@code tokenFile} and {@code as}, and runs credential plugins without their protocol.
 *
 * @param serviceAccount the folder in which a pod finds its token, CA and namespace
 */
record KubeconfigLoader(Map<String, String> environment, Path serviceAccount) {
  static KubeconfigLoader ofThisProcess() {
    return new KubeconfigLoader(
        System.getenv(), Path.of("/var/run/secrets/kubernetes.io/serviceaccount"));
  }

  Kubeconfig load(Optional<Path> given, Optional<String> context) {
    if (given.isPresent() && !Files.isReadable(given.get())) {
      throw new BadInputException(
          Text.printable(given.get().toString())
              + ": cannot be read. Check the path given to --kubeconfig.");
    }
    List<KubeconfigEntry> files = paths(given).stream().map(KubeconfigLoader::parse).toList();
    Optional<String> name = context.filter(text -> !text.isEmpty());
    if (name.isPresent()) {
      return resolve(files, name.get(), problem -> new BadInputException("--context: " + problem));
    }
    for (KubeconfigEntry file : files) {
      if (!file.text("current-context").isEmpty()) {
        return resolve(
            files,
            file.text("current-context"),
            problem -> file.problem("current-context", problem));
      }
    }
    if (given.isEmpty() && !variable("KUBERNETES_SERVICE_HOST").isEmpty()) {
      return inCluster();
    }
    if (!files.isEmpty()) {
      throw files
          .get(0)
          .problem(
              "current-context",
              "is not set. Give --context, or run `kubectl config use-context`.");
    }
    throw new BadInputException(
        "No cluster is configured. "
            + (variable("KUBECONFIG").isEmpty()
                ? "There is no ~/.kube/config"
                : "No file that KUBECONFIG names exists")
            + ". Give --kubeconfig a file with a current context, or set KUBECONFIG. `serve` also runs without one, given --policies.");
  }

  /**
   * The context as its files have it now. A pipe gives its text only once, and is not read again.
   */
  Kubeconfig reload(Optional<Path> given, Kubeconfig first) {
    List<Path> paths = paths(given);
    return first.context().isEmpty()
            || paths.isEmpty()
            || !paths.stream().allMatch(Files::isRegularFile)
        ? first
        : load(given, Optional.of(first.context()));
  }

  private List<Path> paths(Optional<Path> given) {
    if (given.isPresent()) {
      return List.of(given.get());
    }
    String home = variable("HOME").isEmpty() ? System.getProperty("user.home") : variable("HOME");
    Stream<Path> candidates =
        variable("KUBECONFIG").isEmpty()
            ? Stream.of(Path.of(home, ".kube", "config"))
            : Stream.of(variable("KUBECONFIG").split(File.pathSeparator, -1))
                .filter(name -> !name.isEmpty())
                .map(Path::of);
    return candidates.distinct().filter(Files::exists).toList();
  }

  private String variable(String name) {
    return environment.getOrDefault(name, "");
  }

  private static KubeconfigEntry parse(Path file) {
    SourceFile source = SourceFile.read(file);
    List<Document> documents;
    try {
      documents = source.documents();
    } catch (BadInputException e) {
      // Without the parser's words, which may quote a token.
      throw unusable(source, "It is not valid YAML or JSON" + lineOfSyntaxError(source));
    }
    if (documents.isEmpty()) {
      return KubeconfigEntry.of(file, Json.object());
    }
    JsonNode root = documents.get(0).root();
    if (!root.isObject() || !List.of("", "Config").contains(Json.text(root, "kind"))) {
      throw unusable(source, "It must be a map of kind Config, with clusters, users and contexts");
    }
    return KubeconfigEntry.root(file, documents.get(0));
  }

  private static String lineOfSyntaxError(SourceFile source) {
    try {
      new Parse(LoadSettings.builder().build()).parseString(source.text()).forEach(event -> {});
      return "";
    } catch (YamlEngineException e) {
      return e instanceof MarkedYamlEngineException marked
          ? marked.getProblemMark().map(mark -> " at line " + (mark.getLine() + 1)).orElse("")
          : "";
    }
  }

  private static BadInputException unusable(SourceFile source, String reason) {
    return new BadInputException(
        source.name()
            + ": is not a usable kubeconfig. "
            + reason
            + ". Try it with `kubectl config view`.");
  }

  private static Kubeconfig resolve(
      List<KubeconfigEntry> files, String name, Function<String, BadInputException> ifAbsent) {
    KubeconfigEntry context = named(files, "context", name, ifAbsent);
    return new Kubeconfig(
        name,
        context.text("namespace"),
        named(
            files,
            "cluster",
            context.text("cluster"),
            problem -> context.problem("cluster", problem)),
        context.text("user").isEmpty()
            ? KubeconfigEntry.of(context.file(), Json.object())
            : named(
                files, "user", context.text("user"), problem -> context.problem("user", problem)));
  }

  /** The first file that has the name gives the whole entry. */
  private static KubeconfigEntry named(
      List<KubeconfigEntry> files,
      String kind,
      String name,
      Function<String, BadInputException> ifAbsent) {
    Map<String, KubeconfigEntry> entries = new LinkedHashMap<>();
    files.forEach(
        file ->
            file.maps(kind + "s").forEach(entry -> entries.putIfAbsent(entry.text("name"), entry)));
    KubeconfigEntry entry = entries.get(name);
    if (entry == null) {
      throw ifAbsent.apply(
          "the kubeconfig has no "
              + kind
              + " "
              + Text.quote(name)
              + ". "
              + (entries.isEmpty()
                  ? "Check --kubeconfig or KUBECONFIG."
                  : Text.printable(Text.suggest(name, entries.keySet()))));
    }
    return entry.map(kind);
  }

  /** The pod's service account, as a context with no name. */
  private Kubeconfig inCluster() {
    String host = variable("KUBERNETES_SERVICE_HOST");
    String port = variable("KUBERNETES_SERVICE_PORT");
    String address =
        (host.contains(":") ? "[" + host + "]" : host) + (port.isEmpty() ? "" : ":" + port);
    var account =
        KubeconfigEntry.of(
            serviceAccount,
            Json.object()
                .put("server", "https://" + address)
                .put("certificate-authority", serviceAccount.resolve("ca.crt").toString())
                .put("tokenFile", serviceAccount.resolve("token").toString()));
    Path namespace = serviceAccount.resolve("namespace");
    return new Kubeconfig(
        "",
        Files.exists(namespace) ? SourceFile.read(namespace).text().strip() : "",
        account,
        account);
  }

  @Override
  public String toString() {
    return "KubeconfigLoader";
  }
}

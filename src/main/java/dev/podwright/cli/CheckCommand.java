package dev.podwright.cli;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.Api;
import dev.podwright.app.Runtimes;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.console.Terminal;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.files.PolicyFiles;
import dev.podwright.kube.PullSecrets;
import dev.podwright.policy.Policies;
import dev.podwright.registry.RegistriesFile;
import dev.podwright.registry.RegistryClient;
import dev.podwright.review.Catalog;
import dev.podwright.review.FetchedFacts;
import dev.podwright.review.Lookups;
import dev.podwright.review.ManifestFacts;
import dev.podwright.review.Reviewer;
import dev.podwright.scan.ClusterScan;
import dev.podwright.shell.BashSyntax;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** {@code podwright check}. */
@Command(
    name = "check",
    description =
        "Gives the webhook's verdicts on manifests, without a cluster; or on the workloads that a cluster has.")
final class CheckCommand implements Callable<Integer> {
  private static final Duration LOOKUP_LIMIT = Duration.ofSeconds(30);

  enum Format {
    DIFF,
    JSON,
    YAML,
    SARIF
  }

  enum Colour {
    AUTO,
    ALWAYS,
    NEVER
  }

  @Option(
      names = {"-p", "--policies"},
      required = true,
      paramLabel = "PATH",
      description = "Policies: a file, a folder, or - for standard input. May repeat.")
  private List<String> policyPaths = new ArrayList<>();

  @Option(
      names = {"-f", "--filename"},
      paramLabel = "PATH",
      description = "Manifests: a file, a folder, or - for standard input. May repeat.")
  private List<String> manifestPaths = new ArrayList<>();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description =
          "The namespace of manifests that name none. Default: default. With --cluster, the only one to look in.")
  private @Nullable String namespaceFlag;

  @Option(
      names = "--cluster",
      description =
          "In place of -f: list the live workloads that these policies would deny or change. Changes nothing.")
  private boolean live;

  @Option(
      names = {"-A", "--all-namespaces"},
      description = "With --cluster: every namespace that is not exempt, which is the default.")
  private boolean allNamespaces;

  @Option(names = "--explain", description = "Say why each policy did or did not apply.")
  private boolean explain;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "diff (the default), json, sarif, or yaml for the admitted manifests.")
  private Format format = Format.DIFF;

  @Option(
      names = "--lookup",
      description = "Contact registries. Without it, what needs one is reported as not checked.")
  private boolean lookup;

  @Option(
      names = "--color",
      paramLabel = "WHEN",
      description = "auto (the default), always or never.")
  private Colour colour = Colour.AUTO;

  @Mixin private final ReviewOptions options = new ReviewOptions();

  @Mixin private final ClusterOptions cluster = new ClusterOptions();

  private final Terminal terminal;
  private final Inputs inputs;

  CheckCommand(Terminal terminal) {
    this.terminal = terminal;
    this.inputs = new Inputs(terminal);
  }

  @Override
  public Integer call() {
    if (live != manifestPaths.isEmpty()) {
      throw new BadInputException(
          "Give either -f, for manifests, or --cluster, for the workloads that a cluster has.");
    }
    if (live && (explain || format == Format.YAML || format == Format.SARIF)) {
      throw new BadInputException(
          "--explain, -o yaml and -o sarif are for manifests. Pipe `kubectl get ... -o yaml` into `-f -`.");
    }
    Policies policies = loadPolicies();
    RegistriesFile registries = options.registries();
    return (live ? checkCluster(policies, registries) : checkManifests(policies, registries)) == 0
        ? Main.FINE
        : Main.DENIED_OR_FAILED;
  }

  private Terminal painter() {
    return colour == Colour.AUTO ? terminal : terminal.withColour(colour == Colour.ALWAYS);
  }

  /** Returns how many would be denied. */
  private long checkCluster(Policies policies, RegistriesFile registries) {
    return cluster.with(
        (vertx, connected) -> {
          var lookups =
              new Lookups(
                  new FetchedFacts(connected),
                  lookup
                      ? Optional.of(
                          new RegistryClient(vertx, registries::route, new SimpleMeterRegistry()))
                      : Optional.empty(),
                  Optional.of(new PullSecrets(connected, List.of("*"))));
          Impact impact =
              Impact.of(
                  painter(),
                  new ClusterScan(
                      connected, new Reviewer(options.helper(), options.kinds(), lookups)),
                  allNamespaces ? "" : requireNonNullElse(namespaceFlag, ""),
                  policies);
          if (format == Format.JSON) {
            impact.printJson();
          } else {
            impact.printText();
          }
          return impact.denied();
        });
  }

  private String namespace() {
    return requireNonNullElse(namespaceFlag, "default");
  }

  /** Returns how many are denied. */
  private long checkManifests(Policies policies, RegistriesFile registries) {
    List<Document> documents = inputs.manifests(manifestPaths);
    List<Document> objects =
        documents.stream().flatMap(document -> document.objects().stream()).toList();
    objects.forEach(Document::requireObject);

    Optional<Vertx> vertx = lookup ? Optional.of(Runtimes.vertx()) : Optional.empty();
    try {
      var lookups =
          new Lookups(
              new ManifestFacts(objects.stream().map(Document::root).toList(), namespace()),
              vertx.map(
                  started ->
                      new RegistryClient(started, registries::route, new SimpleMeterRegistry())),
              Optional.empty());
      var reviewer = new Reviewer(options.helper(), options.kinds(), lookups);
      List<CheckResult> results =
          objects.stream()
              .flatMap(
                  object ->
                      kindOf(reviewer.kinds(), object)
                          .map(kind -> review(reviewer, policies, kind, object))
                          .stream())
              .toList();
      var report = new CheckReport(painter(), documents, results, explain);
      switch (format) {
        case DIFF -> report.printDiff();
        case JSON -> report.printJson();
        case YAML -> report.printYaml();
        case SARIF -> terminal.out().println(Sarif.of(results).toPrettyString());
      }
      return report.denied();
    } finally {
      vertx.ifPresent(Vertx::close);
    }
  }

  private Policies loadPolicies() {
    Policies policies =
        PolicyFiles.load(inputs.read(policyPaths), Catalog.STANDARD.compiler(new BashSyntax()));
    if (policies.all().isEmpty()) {
      throw new BadInputException(
          Text.printable(String.join(", ", policyPaths))
              + ": holds no policy, so everything would pass. Give -p objects of "
              + Api.API_VERSION
              + ", such as policies/starter.");
    }
    return policies;
  }

  /** Whatever holds containers and is of no known kind must not pass in silence. */
  private Optional<WorkloadKind> kindOf(WorkloadKinds kinds, Document document) {
    JsonNode object = document.root();
    Optional<WorkloadKind> kind = kinds.of(object);
    if (kind.isPresent()
        || object.path("spec").findValues("containers").stream().noneMatch(JsonNode::isArray)) {
      return kind;
    }
    String written = Json.text(object, "kind");
    if (Json.text(object, "apiVersion").contains(".")) {
      terminal
          .err()
          .println(
              document.locate("kind")
                  + ": "
                  + Text.quote(written)
                  + " is not reviewed here. The webhook reviews the Jobs and pods that it creates. To review it too, declare it with --workload-kinds.");
      return kind;
    }
    String remedy =
        kinds.all().stream()
            .filter(known -> known.kind().equals(written))
            .findFirst()
            .map(known -> "Write apiVersion: " + known.resource().apiVersion() + ".")
            .orElseGet(
                () -> Text.suggest(written, kinds.all().stream().map(WorkloadKind::kind).toList()));
    throw new BadInputException(
        document.describe(
            new Problem(
                "kind", Text.quote(written) + " is no workload of this apiVersion. " + remedy)));
  }

  private CheckResult review(
      Reviewer reviewer, Policies policies, WorkloadKind kind, Document document) {
    String own = Json.text(document.root(), "metadata", "namespace");
    var submission =
        Submission.create(kind, own.isEmpty() ? namespace() : own, document.requireObject());
    try {
      return new CheckResult(
          document,
          submission.namespace(),
          reviewer.review(Stage.OFFLINE, submission, policies, LOOKUP_LIMIT, Runnable::run).join());
    } catch (CompletionException e) {
      if (e.getCause() instanceof MalformedWorkloadException malformed) {
        throw new BadInputException(document.describe(malformed.problem()), e);
      }
      throw e;
    }
  }
}

package dev.podwright.cli;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.app.Bundled;
import dev.podwright.app.Runtimes;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Durations;
import dev.podwright.base.text.FailureException;
import dev.podwright.bundle.controller.StagingController;
import dev.podwright.bundle.controller.StagingSettings;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.ClusterPolicies;
import dev.podwright.kube.Leadership;
import dev.podwright.kube.PullSecrets;
import dev.podwright.nodehealth.NodeHealthController;
import dev.podwright.prepull.Inspector;
import dev.podwright.prepull.PrepullController;
import dev.podwright.prepull.PrepullSettings;
import dev.podwright.reconcile.Controller;
import dev.podwright.reconcile.Events;
import dev.podwright.registry.RegistriesFile;
import dev.podwright.registry.RegistryClient;
import dev.podwright.review.Catalog;
import dev.podwright.review.LiveFacts;
import dev.podwright.review.Lookups;
import dev.podwright.review.Reviewer;
import dev.podwright.scan.ScanController;
import dev.podwright.shell.BashSyntax;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code podwright controller}. */
@Command(
    name = "controller",
    description = "Stages source bundles, pre-pulls curated images, and fences off faulty nodes.")
final class ControllerCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(ControllerCommand.class);
  private static final String NAME = "podwright-controller";

  @Mixin private final ClusterOptions clusterOptions = new ClusterOptions();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description =
          "Podwright's own namespace, which holds the leader's Lease. Default: podwright-system.")
  private String namespace = "podwright-system";

  @Mixin private final ListenOptions listening = new ListenOptions();

  @Option(
      names = "--collect-after",
      paramLabel = "DURATION",
      description =
          "Remove bundles that nothing has used for this long, such as 30d. Default: never.")
  private String collectAfter = "";

  @Option(
      names = "--staging-tolerate",
      paramLabel = "KEY",
      description = "A taint that staging pods tolerate. May repeat.")
  private List<String> toleratedTaints = new ArrayList<>();

  @Option(
      names = "--max-prepulls",
      paramLabel = "NUMBER",
      description = "How many curated images are kept pulled. 0 turns pre-pulls off. Default: 20.")
  private int maxPrepulls = 20;

  @Option(
      names = "--problem-detector-namespace",
      paramLabel = "NAME",
      description = "Where node-problem-detector writes its Events. Default: default.")
  private String detectorNamespace = "default";

  @Option(names = "--no-scan", description = "Do not review the workloads that are already there.")
  private boolean noScan;

  @Mixin private final ReviewOptions options = new ReviewOptions();

  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final String identity =
      requireNonNullElse(System.getenv("HOSTNAME"), "podwright") + "_" + UUID.randomUUID();

  @Override
  public Integer call() throws InterruptedException {
    listening.validate();
    if (maxPrepulls < 0) {
      throw new BadInputException("--max-prepulls is negative. Give a number of images, or 0.");
    }
    RegistriesFile registries = options.registries();
    var settings =
        new StagingSettings(
            options.helper(),
            options.kinds(),
            namespace + ":" + NAME,
            registries::route,
            toleratedTaints,
            Optional.of(collectAfter)
                .filter(text -> !text.isEmpty())
                .map(text -> Durations.ofFlag("--collect-after", text)));

    Vertx vertx = Runtimes.serverVertx();
    Cluster cluster = clusterOptions.connectToWatch(vertx);
    List<Controller> controllers = controllers(vertx, cluster, registries, settings);
    BooleanSupplier synced = () -> controllers.stream().allMatch(Controller::isSynced);
    int port =
        listening.serveHealth(
            vertx,
            () ->
                synced.getAsBoolean()
                    ? Optional.empty()
                    : Optional.of("its watches are not loaded yet"),
            metrics);
    LOG.info(
        "Podwright {} is starting its controller, with health checks on port {}",
        Bundled.version(),
        port);
    while (!synced.getAsBoolean()) {
      TimeUnit.MILLISECONDS.sleep(50);
    }
    String cause = lead(cluster, controllers);
    throw new FailureException(
        "The Lease "
            + namespace
            + "/"
            + NAME
            + " was lost: "
            + cause
            + ". Stopping, so that only one replica writes.",
        null);
  }

  private List<Controller> controllers(
      Vertx vertx, Cluster cluster, RegistriesFile registries, StagingSettings settings) {
    var events = new Events(cluster, identity);
    var policies =
        ClusterPolicies.readOnly(
            cluster, Catalog.STANDARD.compiler(new BashSyntax()), Runtimes.thread("policies"));
    policies.start();
    Runtimes.repeat(Runtimes.thread("credentials"), Duration.ofSeconds(30), registries::poll);
    var registry = new RegistryClient(vertx, registries::route, metrics);
    var secrets = new PullSecrets(cluster, List.of(PrepullSettings.NAMESPACE));
    var facts = new LiveFacts(cluster);
    var reviewer =
        new Reviewer(
            options.helper(),
            options.kinds(),
            new Lookups(facts, Optional.of(registry), Optional.of(secrets)));
    List<Controller> controllers =
        new ArrayList<>(
            List.of(
                new StagingController(
                    cluster, settings, events, metrics, Runtimes.thread("staging")),
                new PrepullController(
                    cluster,
                    new PrepullSettings(options.helper(), maxPrepulls),
                    policies,
                    new Inspector(reviewer, registry, secrets::read),
                    events,
                    metrics,
                    Runtimes.thread("prepull")),
                new NodeHealthController(
                    cluster, detectorNamespace, events, metrics, Runtimes::thread)));
    if (!noScan) {
      controllers.add(
          new ScanController(
              cluster,
              new Reviewer(
                  options.helper(),
                  options.kinds(),
                  new Lookups(facts, Optional.empty(), Optional.empty())),
              policies::policies,
              metrics,
              Runtimes.thread("scan")));
    }
    return controllers;
  }

  /** Stands for election, and returns why the lease was lost. */
  private String lead(Cluster cluster, List<Controller> controllers) {
    var leading = new AtomicBoolean();
    Gauge.builder("podwright.controller.leader", () -> leading.get() ? 1 : 0)
        .description("Whether this replica is the leader")
        .register(metrics);
    var leadership =
        new Leadership(
            cluster,
            namespace,
            NAME,
            identity,
            () -> {
              LOG.info("This replica is the leader");
              leading.set(true);
              controllers.forEach(Controller::start);
            });
    Thread stop = Runtimes.onStop(leadership::resign);
    String cause = leadership.awaitLoss();
    Runtime.getRuntime().removeShutdownHook(stop);
    return cause;
  }
}

package dev.podwright.cli;

import dev.podwright.app.Bundled;
import dev.podwright.app.PolicySources;
import dev.podwright.app.Runtimes;
import dev.podwright.console.Terminal;
import dev.podwright.injection.HelperImage;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.ClusterPolicies;
import dev.podwright.kube.PullSecrets;
import dev.podwright.policy.Policies;
import dev.podwright.policy.PolicyType;
import dev.podwright.registry.RegistriesFile;
import dev.podwright.registry.RegistryClient;
import dev.podwright.review.Catalog;
import dev.podwright.review.ClusterFacts;
import dev.podwright.review.LiveFacts;
import dev.podwright.review.Lookups;
import dev.podwright.review.Reviewer;
import dev.podwright.review.VerdictRecorder;
import dev.podwright.shell.BashSyntax;
import dev.podwright.tls.ServingKeys;
import dev.podwright.webhook.Admission;
import dev.podwright.webhook.WebhookServer;
import dev.podwright.workload.WorkloadKinds;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code podwright serve}. */
@Command(
    name = "serve",
    description = "Runs the admission webhook. Verdicts go to standard output, one JSON line each.")
final class ServeCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(ServeCommand.class);

  @Option(
      names = {"-p", "--policies"},
      paramLabel = "PATH",
      description =
          "Read policies from this file or folder, and follow changes. May repeat. No cluster is then used, unless --kubeconfig or --context is given. Default: the cluster's policy objects.")
  private List<Path> policyPaths = new ArrayList<>();

  @Mixin private final ClusterOptions clusterOptions = new ClusterOptions();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "For /mutate and /validate, over TLS. Default: 8443.")
  private int port = 8443;

  @Mixin private final ServiceOptions service = new ServiceOptions();

  @Mixin private final CertificateOptions certificate = new CertificateOptions();
  @Mixin private final CallerOptions callers = new CallerOptions();

  @Mixin private final ReviewOptions options = new ReviewOptions();

  @Option(
      names = "--pull-secret-namespaces",
      paramLabel = "LIST",
      description =
          "The namespaces whose pull secrets may be read, with commas between; empty for none. Default: *.")
  private String pullSecretNamespaces = "*";

  @Option(
      names = "--controller-user",
      paramLabel = "NAME",
      description =
          "The user that the controller acts as. Its staging pods get no hooks or defaults. Default: ${DEFAULT-VALUE}.")
  private String controllerUser = Admission.DEFAULT_CONTROLLER_USER;

  private final Terminal terminal;
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private volatile String phase = "warming up";

  ServeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    certificate.validate();
    service.validate(port);
    HelperImage helper = options.helper();
    WorkloadKinds kinds = options.kinds();
    RegistriesFile registries = options.registries();
    var compiler = Catalog.STANDARD.compiler(new BashSyntax());
    Vertx vertx = Runtimes.serverVertx();
    boolean usesCluster =
        policyPaths.isEmpty()
            || clusterOptions.kubeconfig().isPresent()
            || clusterOptions.context().isPresent()
            || certificate.needsCluster();
    Optional<Cluster> cluster =
        usesCluster ? Optional.of(clusterOptions.connectToWatch(vertx)) : Optional.empty();

    Supplier<Optional<Policies>> policies =
        policyPaths.isEmpty()
            ? PolicySources.cluster(
                thread -> new ClusterPolicies(cluster.orElseThrow(), compiler, helper, thread))
            : PolicySources.files(policyPaths, compiler);
    var keys = new ServingKeys();
    certificate.supply(keys, cluster);
    Runtimes.repeat(Runtimes.thread("credentials"), Duration.ofSeconds(30), registries::poll);
    Optional<LiveFacts> facts = cluster.map(LiveFacts::new);
    var lookups =
        new Lookups(
            facts.isPresent() ? facts.get() : ClusterFacts.NONE,
            Optional.of(new RegistryClient(vertx, registries::route, metrics)),
            cluster.map(
                connected ->
                    new PullSecrets(
                        connected, List.of(pullSecretNamespaces.split("\\s*,\\s*", -1)))));
    var recorder = new VerdictRecorder(terminal.out(), cluster, metrics);
    var server =
        new WebhookServer(
                vertx,
                new Admission(
                    new Reviewer(helper, kinds, lookups),
                    controllerUser,
                    policies,
                    compiler,
                    recorder::record,
                    metrics))
            .onlyFor(callers.callers());
    registerGauges(policies, keys);

    Supplier<Optional<String>> whyUnready =
        () ->
            Stream.of(
                    phase,
                    keys.current().isEmpty() ? "there is no certificate yet" : "",
                    policies.get().isEmpty() ? "the policies are not loaded yet" : "",
                    facts.map(LiveFacts::isSynced).orElse(true)
                        ? ""
                        : "the namespaces are not loaded yet")
                .filter(reason -> !reason.isEmpty())
                .findFirst();
    int webhookPort =
        Runtimes.awaitListening(
            server.listen(service.host, port, keys), service.host + ":" + port, "--host or --port");
    int probePort = service.serveHealth(vertx, whyUnready, metrics);
    WarmUp.run(vertx);
    phase = "";
    Runtimes.onStop(() -> shutDown(server, recorder));
    LOG.info(
        "Podwright {} is serving on port {}, with health checks on port {}",
        Bundled.version(),
        webhookPort,
        probePort);
    Thread.currentThread().join();
    return Main.FINE;
  }

  private void registerGauges(Supplier<Optional<Policies>> policies, ServingKeys keys) {
    Gauge.builder(
            "podwright.policies",
            () ->
                policies
                    .get()
                    .map(
                        loaded ->
                            loaded.all().stream()
                                .filter(
                                    policy ->
                                        !policy
                                            .header()
                                            .type()
                                            .has(PolicyType.Trait.HAS_CONTROLLER))
                                .count())
                    .orElse(0L))
        .description("Policies on pods that are in force")
        .register(metrics);
    Gauge.builder(
            "podwright.certificate.expiry.timestamp",
            () ->
                keys.current()
                    .map(
                        identity ->
                            identity.certificate().getNotAfter().toInstant().getEpochSecond())
                    .orElse(0L))
        .baseUnit("seconds")
        .description("When the serving certificate expires")
        .register(metrics);
  }

  private void shutDown(WebhookServer server, VerdictRecorder recorder)
      throws InterruptedException {
    phase = "shutting down";
    server.beginLeaving();
    LOG.info("Stopping in {} s", service.shutdownDelay);
    service.waitForCallersToLeave();
    server.drain().await();
    recorder.close();
  }
}

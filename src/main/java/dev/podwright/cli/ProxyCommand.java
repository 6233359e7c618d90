package dev.podwright.cli;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.app.PolicySources;
import dev.podwright.app.Runtimes;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.injection.HelperImage;
import dev.podwright.kube.ClusterPolicies;
import dev.podwright.kube.auth.CredentialSource;
import dev.podwright.policy.Policies;
import dev.podwright.proxy.Access;
import dev.podwright.proxy.PrivateKubeconfig;
import dev.podwright.proxy.ProxyServer;
import dev.podwright.proxy.Reviewing;
import dev.podwright.registry.RegistriesFile;
import dev.podwright.registry.RegistryClient;
import dev.podwright.review.Catalog;
import dev.podwright.review.VerdictRecorder;
import dev.podwright.shell.BashSyntax;
import dev.podwright.tls.CertificateFiles;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import dev.podwright.tls.ServingKeys;
import dev.podwright.workload.WorkloadKinds;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code podwright proxy}. */
@Command(
    name = "proxy",
    description =
        "Applies the policies to what kubectl, Helm or any client sends through it. Nothing is installed in the cluster.")
final class ProxyCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(ProxyCommand.class);
  private static final String LOOPBACK = "127.0.0.1";

  @Option(
      names = {"-p", "--policies"},
      paramLabel = "PATH",
      description =
          "Read policies from this file or folder, and follow changes. May repeat. With --shared, the default is the cluster's policy objects.")
  private List<Path> policyPaths = new ArrayList<>();

  @Mixin private final ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port to listen on, with TLS. Default: a free one, or 8443 with --shared.")
  private @Nullable Integer port;

  @Mixin private final ReviewOptions options = new ReviewOptions();

  @CommandLine.ArgGroup(exclusive = false, heading = "%nShared mode:%n")
  private @Nullable Shared shared;

  static final class Shared extends ServiceOptions {
    @Option(
        names = "--shared",
        required = true,
        description = "Serve many users, each with their own bearer token.")
    boolean chosen;

    @Option(
        names = "--tls-cert",
        required = true,
        paramLabel = "FILE",
        description = "The certificate chain, as PEM. Reloaded when it changes.")
    Path certificate = Path.of("");

    @Option(
        names = "--tls-key",
        required = true,
        paramLabel = "FILE",
        description = "Its private key, as PEM.")
    Path key = Path.of("");
  }

  private final Terminal terminal;
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final ServingKeys keys = new ServingKeys();
  private volatile boolean leaving;

  ProxyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    validate();
    HelperImage helper = options.helper();
    WorkloadKinds kinds = options.kinds();
    RegistriesFile registries = options.registries();
    Vertx vertx = Runtimes.serverVertx();
    Supplier<Optional<Policies>> policies = follow(vertx);
    Runtimes.repeat(Runtimes.thread("credentials"), Duration.ofSeconds(30), registries::poll);
    // Without a cluster, since the proxy writes its Events as each caller.
    var recorder = new VerdictRecorder(terminal.out(), Optional.empty(), metrics);
    var reviews =
        new Reviewing(
            helper,
            kinds,
            new RegistryClient(vertx, registries::route, metrics),
            policies,
            recorder::record,
            metrics);
    Runtimes.Stop stop =
        shared == null ? servePersonally(vertx, reviews) : serveMany(vertx, reviews, shared);
    Runtimes.onStop(
        () -> {
          stop.run();
          recorder.close();
        });
    if (helper.image().startsWith(ReviewOptions.PLACEHOLDER_REPOSITORY + ":")) {
      LOG.warn(
          "Pods that get a hook or a source bundle will not start. Give --helper-image an image of Podwright that the cluster can pull.");
    }
    Thread.currentThread().join();
    return Main.FINE;
  }

  private void validate() {
    if (shared == null && policyPaths.isEmpty()) {
      throw new BadInputException(
          "--policies is required. Give a file or a folder, such as policies/starter.");
    }
    if (shared == null) {
      ListenOptions.checkPort("--port", port());
    } else {
      shared.validate(port());
    }
  }

  private int port() {
    return requireNonNullElse(port, shared == null ? 0 : 8443);
  }

  private Supplier<Optional<Policies>> follow(Vertx vertx) {
    var compiler = Catalog.STANDARD.compiler(new BashSyntax());
    return policyPaths.isEmpty()
        ? PolicySources.cluster(
            thread -> ClusterPolicies.readOnly(cluster.connectToWatch(vertx), compiler, thread))
        : PolicySources.files(policyPaths, compiler);
  }

  /** Returns the way to stop. */
  private Runtimes.Stop servePersonally(Vertx vertx, Reviewing reviews) {
    var login = CredentialSource.ofUser(vertx, cluster.selection());
    Access access = Access.personal();
    Identity authority = Issuer.authority(Instant.now());
    keys.serve(Issuer.serving(authority, List.of(LOOPBACK), Instant.now()));
    var server = new ProxyServer(vertx, login, access, keys, reviews);
    String address =
        LOOPBACK
            + ":"
            + Runtimes.awaitListening(
                server.listen(LOOPBACK, port()), LOOPBACK + ":" + port(), "--port");
    PrivateKubeconfig file;
    try {
      file =
          PrivateKubeconfig.write(
              "https://" + address, authority.certificate(), access, login.namespace());
    } catch (IOException e) {
      throw new FailureException(
          "Cannot write a kubeconfig to the folder for temporary files: "
              + Text.reason(e)
              + ". Check its permissions and free space.",
          e);
    }
    terminal.out().println("export KUBECONFIG=" + file.file());
    LOG.info(
        "Proxying {} on {}. Run that line in another shell. Ctrl-C stops the proxy.",
        login.endpoint(),
        address);
    return () -> {
      try {
        file.delete();
      } catch (IOException e) {
        LOG.warn("Cannot remove {}. Its token is of no use any more.", file.file());
      }
      server.drain(Duration.ofSeconds(1)).await();
    };
  }

  private Runtimes.Stop serveMany(Vertx vertx, Reviewing reviews, Shared settings) {
    var login = CredentialSource.anonymous(vertx, cluster.selection());
    Runtimes.repeat(
        Runtimes.thread("certificate"),
        Duration.ofSeconds(1),
        new CertificateFiles(settings.certificate, settings.key, keys)::poll);
    var server = new ProxyServer(vertx, login, Access.shared(), keys, reviews);
    int listening =
        Runtimes.awaitListening(
            server.listen(settings.host, port()), settings.host + ":" + port(), "--host or --port");
    int probes =
        settings.serveHealth(
            vertx,
            () ->
                leaving
                    ? Optional.of("shutting down")
                    : reviews.policies().get().isEmpty()
                        ? Optional.of("the policies are not loaded yet")
                        : Optional.empty(),
            metrics);
    LOG.info(
        "Proxying {} on port {}, with health checks on port {}",
        login.endpoint(),
        listening,
        probes);
    return () -> {
      leaving = true;
      settings.waitForCallersToLeave();
      server.drain(Duration.ofSeconds(5)).await();
    };
  }
}

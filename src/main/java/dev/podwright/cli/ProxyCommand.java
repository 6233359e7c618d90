package dev.podwright.cli;

import static dev.podwright.base.text.BadInputException.refuseIf;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.app.ProxyApp;
import dev.podwright.console.Terminal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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

  @Mixin private final ServerReviewOptions options = new ServerReviewOptions();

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

  ProxyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    ProxyApp.Audience audience = audience();
    var settings =
        new ProxyApp.Settings(
            List.copyOf(policyPaths), cluster.selection(), options.settings(), audience);
    new ProxyApp(settings, terminal.out()).run();
    return Main.FINE;
  }

  private ProxyApp.Audience audience() {
    if (shared != null) {
      return new ProxyApp.Shared(
          shared.settings(requireNonNullElse(port, 8443)), shared.certificate, shared.key);
    }
    refuseIf(
        policyPaths.isEmpty(),
        "--policies is required. Give a file or a folder, such as policies/starter.");
    var personal = new ProxyApp.Personal(requireNonNullElse(port, 0));
    ListenOptions.checkPort("--port", personal.port());
    return personal;
  }
}

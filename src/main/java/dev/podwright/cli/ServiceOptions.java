package dev.podwright.cli;

import static dev.podwright.base.text.BadInputException.refuseIf;

import dev.podwright.app.ServiceSettings;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The options of a command that runs behind a Service. */
class ServiceOptions extends ListenOptions {
  @Option(
      names = "--shutdown-delay",
      paramLabel = "SECONDS",
      description =
          "How long to keep serving after SIGTERM, while Kubernetes removes the pod from the Service. Default: 5.")
  int shutdownDelay = 5;

  ServiceSettings settings(int port) {
    validate();
    checkPort("--port", port);
    refuseIf(
        port == healthPort && port != 0,
        "--port and --health-port must differ. Give 0 for a free port.");
    refuseIf(shutdownDelay < 0, "--shutdown-delay is negative. Give a number of seconds, or 0.");

    return new ServiceSettings(host, port, healthPort, Duration.ofSeconds(shutdownDelay));
  }
}

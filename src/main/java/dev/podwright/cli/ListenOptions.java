package dev.podwright.cli;

import static dev.podwright.base.text.BadInputException.refuseIf;

import dev.podwright.app.HealthServer;
import picocli.CommandLine.Option;

/** The options of every server command: where it listens, and where it answers health checks. */
class ListenOptions {
  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on. Default: all.")
  String host = "0.0.0.0";

  @Option(
      names = "--health-port",
      paramLabel = "PORT",
      description = "For /healthz, /readyz and /metrics, over plain HTTP. Default: 8080.")
  int healthPort = 8080;

  void validate() {
    checkPort("--health-port", healthPort);
  }

  static void checkPort(String flag, int port) {
    refuseIf(
        port < 0 || port > 65_535, flag + " must lie between 1 and 65535. Give 0 for a free port.");
  }

  HealthServer health() {
    return new HealthServer(host, healthPort);
  }
}

package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * etcd and an API server on loopback, with nothing installed. A release's policies apply to a whole
 * cluster, so they cannot share the other tests' control plane.
 */
final class BareApiServer implements AutoCloseable {
  private final List<Process> processes = new ArrayList<>();
  private final Path folder;

  /** {@code folder} holds the certificate that {@link Loopback} wrote. */
  BareApiServer(Path folder) {
    this.folder = folder;
  }

  void start() throws IOException {
    int port;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    String token = UUID.randomUUID().toString();
    Files.writeString(folder.resolve("tokens"), token + ",admin,admin,system:masters");
    Files.writeString(
        kubeconfig(),
        """
        current-context: c
        contexts: [{name: c, context: {cluster: c, user: u}}]
        clusters: [{name: c, cluster: {server: 'https://127.0.0.1:%d', certificate-authority: ca.crt}}]
        users: [{name: u, user: {token: '%s'}}]
        """
            .formatted(port, token));
    // etcd names a Unix socket like a host and a port, and makes it in its working directory.
    start(
        "etcd",
        "--unsafe-no-fsync",
        "--listen-peer-urls=unix://peer:0",
        "--listen-client-urls=unix://etcd:0",
        "--advertise-client-urls=unix://etcd:0");
    start(
        "kube-apiserver",
        "--etcd-servers=unix://etcd:0",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--secure-port=" + port,
        "--endpoint-reconciler-type=none",
        "--tls-cert-file=tls.crt",
        "--tls-private-key-file=tls.key",
        "--token-auth-file=tokens",
        "--service-account-issuer=https://loopback",
        "--service-account-key-file=tls.crt",
        "--service-account-signing-key-file=tls.key",
        "--disable-admission-plugins=ServiceAccount");
    await()
        .pollInterval(Duration.ofMillis(500))
        .atMost(Duration.ofMinutes(2))
        .failFast(
            () ->
                assertThat(processes)
                    .as(Files.readString(folder.resolve("log")))
                    .allMatch(Process::isAlive))
        .untilAsserted(() -> kubectl("", "get", "--raw=/readyz").ok());
  }

  Path kubeconfig() {
    return folder.resolve("kubeconfig");
  }

  Shell.Result kubectl(String input, String... arguments) {
    var command =
        new ProcessBuilder(
            Needs.program("kubectl"),
            "--kubeconfig=" + kubeconfig(),
            "--cache-dir=" + folder.resolve("cache"));
    command.command().addAll(List.of(arguments));
    return Shell.run(command, input);
  }

  private void start(String program, String... flags) throws IOException {
    var command = new ProcessBuilder(Needs.program(program));
    command.command().addAll(List.of(flags));
    command.directory(folder.toFile()).redirectErrorStream(true);
    processes.add(
        command
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start());
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }
}

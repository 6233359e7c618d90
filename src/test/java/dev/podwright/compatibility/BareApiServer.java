package dev.podwright.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * etcd and an API server on loopback, with nothing installed. A release's policies apply to a whole
 * cluster, so they cannot share the other tests' control plane.
 */
final class BareApiServer implements AutoCloseable {
  private final List<Process> processes = new ArrayList<>();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path folder;
  private String etcd = "";

  BareApiServer(Path folder) {
    this.folder = folder;
  }

  void start() throws IOException {
    Loopback.writeCertificates(folder);
    int port;
    try (var first = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var second = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = first.getLocalPort();
      etcd = "http://127.0.0.1:" + second.getLocalPort();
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
        "--listen-client-urls=" + etcd,
        "--advertise-client-urls=" + etcd);
    start(
        "kube-apiserver",
        "--etcd-servers=" + etcd,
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
        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition");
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

  /**
   * Stores an object as a restore of etcd would. Creating it would give it a new uid, generation
   * and creation time, from which the controller derives names and revisions.
   */
  void restore(JsonNode object) {
    ObjectNode stored = (ObjectNode) object.deepCopy();
    stored.withObject("/metadata").remove("resourceVersion");
    askEtcd("put", "key", keyOf(stored), "value", stored.toString());
  }

  private static String keyOf(JsonNode object) {
    String kind = object.required("kind").asString().toLowerCase(Locale.ROOT);
    String folder =
        kind.equals("node") ? "minions" : kind.replaceFirst("y$", "ie").replaceFirst("s?$", "s");
    boolean custom = object.required("apiVersion").asString().startsWith("podwright.dev/");
    return Stream.of(
            "/registry",
            custom ? "podwright.dev" : "",
            folder,
            object.at("/metadata/namespace").asString(""),
            object.at("/metadata/name").asString())
        .filter(part -> !part.isEmpty())
        .collect(joining("/"));
  }

  /** Removes all that a release or a controller made. Namespaces and CRDs stay. */
  void clear() {
    for (String folder :
        List.of(
            "podwright.dev",
            "minions",
            "jobs",
            "pods",
            "daemonsets",
            "events",
            "leases/podwright-system")) {
      // The range ends at 0, which is the character after the slash.
      askEtcd(
          "deleterange",
          "key",
          "/registry/" + folder + "/",
          "range_end",
          "/registry/" + folder + "0");
    }
  }

  private void askEtcd(String call, String... fieldsAndValues) {
    ObjectNode body = new JsonMapper().createObjectNode();
    for (int i = 0; i < fieldsAndValues.length; i += 2) {
      body.put(fieldsAndValues[i], fieldsAndValues[i + 1].getBytes(UTF_8));
    }
    HttpResponse<String> answer =
        http.sendAsync(
                HttpRequest.newBuilder(URI.create(etcd + "/v3/kv/" + call))
                    .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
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

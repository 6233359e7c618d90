package dev.podwright.compatibility;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathEqualTo;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathMatching;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.pem.Pem;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.OciArtifact;
import dev.podwright.support.Shell;
import dev.podwright.support.WebhookClient;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * Runs a program's servers under a release's stored policies, with a stand-in for all they call.
 */
final class Loopback implements AutoCloseable {
  private static final String TOKEN = "any-token";

  private final Identity authority;
  private final FakeRegistry remote = new FakeRegistry();
  private final List<Server> servers = new ArrayList<>();
  private final Program program;
  private final Release release;
  private final Path folder;

  Loopback(Program program, Release release, Path folder) throws IOException {
    this.program = program;
    this.release = release;
    this.folder = folder;
    this.authority = writeCertificates(folder);
    Files.writeString(
        folder.resolve("registries.yaml"), "registries: {'*': {endpoint: '" + remote.url() + "'}}");
    Release.read(release.input("registry.json"))
        .forEachEntry((path, body) -> serve(path, body.asString().getBytes(UTF_8)));
    if (Files.exists(release.stored("pushed.json"))) {
      Release.read(release.stored("pushed.json"))
          .forEachEntry(
              (path, base64) -> serve(path, Base64.getDecoder().decode(base64.asString())));
    }
  }

  private void serve(String path, byte[] body) {
    remote.stubFor(
        any(urlPathEqualTo(path))
            .willReturn(
                ok().withBody(body).withHeader("Docker-Content-Digest", OciArtifact.digest(body))));
  }

  /** Writes ca.crt, tls.crt and tls.key for 127.0.0.1, and returns the authority. */
  static Identity writeCertificates(Path folder) throws IOException {
    Identity authority = Issuer.authority(Instant.now());
    Identity serving = Issuer.serving(authority, List.of("127.0.0.1"), Instant.now());
    Files.writeString(folder.resolve("ca.crt"), Pem.of(authority.chain()));
    Files.writeString(folder.resolve("tls.crt"), Pem.of(serving.chain()));
    Files.writeString(folder.resolve("tls.key"), Pem.of(serving.key()));
    return authority;
  }

  /** Runs a command that talks to the registry, without the user's Docker logins. */
  Shell.Result run(Object... arguments) {
    ProcessBuilder command = program.process(arguments).directory(folder.toFile());
    command.command().add("--registries=registries.yaml");
    command.environment().put("DOCKER_CONFIG", folder.toString());
    return Shell.run(command, "");
  }

  FakeRegistry registry() {
    return remote;
  }

  Server webhook() throws IOException {
    return startWithTls("serve");
  }

  /** A shared proxy, before an API server that lets its caller do anything. */
  Server proxy() throws IOException {
    remote.stubFor(get("/version").willReturn(okJson("{}")));
    remote.stubFor(
        post(urlPathMatching("/apis/.*"))
            .willReturn(
                okJson("{\"status\":{\"allowed\":true,\"userInfo\":{\"username\":\"alice\"}}}")));
    Path kubeconfig =
        Files.writeString(
            folder.resolve("kubeconfig"),
            """
            current-context: c
            contexts: [{name: c, context: {cluster: c}}]
            clusters: [{name: c, cluster: {server: '%s'}}]
            """
                .formatted(remote.url()));
    return startWithTls("proxy", "--shared", "--kubeconfig=" + kubeconfig);
  }

  Server controller(Path kubeconfig) throws IOException {
    return start(
        program.process(
            "controller",
            "--kubeconfig=" + kubeconfig,
            "--evict",
            "--waiting-jobs",
            "--startup-taint=example.com/starting"));
  }

  WebhookClient client(Server webhook) {
    return new WebhookClient(webhook.port(), authority.certificate());
  }

  /** The status with which a proxy answers a user. */
  int status(Server proxy, String method, String path, String body) {
    return HttpClient.newBuilder()
        .sslContext(WebhookClient.trusting(authority.certificate()))
        .version(HttpClient.Version.HTTP_1_1)
        .build()
        .sendAsync(
            HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + proxy.port() + path))
                .headers("Authorization", "Bearer " + TOKEN, "Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.discarding())
        .join()
        .statusCode();
  }

  private Server startWithTls(Object... arguments) throws IOException {
    ProcessBuilder command = program.process(arguments);
    command
        .command()
        .addAll(
            List.of(
                "--port=0",
                "--tls-cert=tls.crt",
                "--tls-key=tls.key",
                "--policies=" + release.stored("policies.yaml")));
    return start(command);
  }

  /** The helper image is not the one that the release had, as after any upgrade. */
  private Server start(ProcessBuilder command) throws IOException {
    command
        .command()
        .addAll(
            List.of(
                "--registries=registries.yaml",
                "--hooks-on-nodes",
                "--helper-image=mirror.test/podwright:upgraded"));
    var server =
        new Server(
            command.directory(folder.toFile()), Files.createTempFile(folder, "server", ".log"));
    servers.add(server);
    return server;
  }

  @Override
  public void close() {
    servers.forEach(Server::close);
    remote.close();
  }
}

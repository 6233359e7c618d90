package dev.podwright.proxy;

import static com.github.tomakehurst.wiremock.client.WireMock.absent;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.unauthorized;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.base.json.Json;
import dev.podwright.base.pem.Pem;
import dev.podwright.k8s.auth.ClusterSelection;
import dev.podwright.k8s.auth.CredentialSource;
import dev.podwright.k8s.client.Secrets;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class CredentialsTest extends OnFakeCluster {
  private List<String> tokens() {
    return seen.stream().map(request -> request.headers().get("Authorization")).toList();
  }

  private void acceptOnly(String token) {
    server =
        (request, raw) ->
            raw.response()
                .setStatusCode(
                    ("Bearer " + token).equals(request.headers().get("Authorization")) ? 200 : 401)
                .end("{}");
  }

  private Path plugin(String script) throws IOException {
    Files.writeString(folder.resolve("plugin"), script);
    return kubeconfig(
        "exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: ['%s/plugin'], env: [{name: DIR, value: '%s'}], provideClusterInfo: true}"
            .formatted(folder, folder));
  }

  @Test
  void onlyTheProxysOwnTokenBorrowsTheUser() throws IOException {
    start();
    for (String header :
        List.of(
            "Authorization: Bearer own-secret",
            "Authorization: Bearer ",
            "Authorization: Basic " + authenticator.token())) {
      assertThat(call("GET /version", "", header).status()).isEqualTo(401);
    }
    assertThat(seen).isEmpty();
    call("GET /version", "");
    assertThat(tokens()).containsExactly("Bearer own-secret");
    assertThat(CallerAuthenticator.personal().token()).isNotEqualTo(authenticator.token());
  }

  @Test
  void itsKubeconfigIsPrivateAndHoldsNoneOfTheUsersCredentials() throws IOException {
    var source =
        CredentialSource.ofUser(
            vertx, new ClusterSelection(Optional.of(kubeconfig("token: own-secret"))));
    var written =
        PrivateKubeconfig.write(
            "https://127.0.0.1:1", authority.certificate(), authenticator, source.namespace());
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(written.file())))
        .isEqualTo("rw-------");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(written.file().getParent())))
        .isEqualTo("rwx------");
    assertThat(written.file())
        .content()
        .contains(authenticator.token(), "namespace: ns")
        .doesNotContain("own-secret");
    written.delete();
  }

  @Test
  void aTokenFileIsReadAgainWhenItsTokenIsRefused() throws IOException {
    Files.writeString(folder.resolve("token"), "first\n");
    start(kubeconfig("tokenFile: token, as: bob, as-groups: [a, b]"));
    Files.writeString(folder.resolve("token"), "second\n");
    acceptOnly("second");
    assertThat(call("GET /version", "").status()).isEqualTo(200);
    Files.writeString(folder.resolve("token"), "third\n");
    acceptOnly("third");
    assertThat(call("POST " + PODS, POD).status()).isEqualTo(200);
    assertThat(tokens())
        .startsWith("Bearer first", "Bearer second", "Bearer second", "Bearer third");
    assertThat(seen)
        .allSatisfy(
            request ->
                assertThat(request.headers().getAll("Impersonate-Group"))
                    .containsExactly("a", "b"));
  }

  @Test
  void aPluginRunsAgainOnlyWhenItsTokenExpires() throws IOException {
    start(
        plugin(
            """
        echo "$KUBERNETES_EXEC_INFO" >>"$DIR/runs"
        run=$(wc -l <"$DIR/runs")
        echo '{"status": {"token": "t'$run'", "expirationTimestamp": "2'$((run - 1))'01-01-01T00:00:00Z"}}'
        """));
    await().until(() -> call("GET /version", "").status() == 200 && tokens().contains("Bearer t2"));
    call("GET /version", "");
    assertThat(Files.readAllLines(folder.resolve("runs")))
        .hasSize(2)
        .allSatisfy(told -> assertThat(told).contains("ExecCredential", "127.0.0.1:" + serverPort));
  }

  @Test
  void aPluginThatFailsLaterIsReportedWithoutItsOutput() throws IOException {
    start(plugin("echo '{\"status\": {\"token\": \"t\"}}'"));
    plugin("echo leaked-secret; exit 1");
    acceptOnly("another");
    Answered answer = call("GET /version", "");
    assertThat(answer.status()).isEqualTo(401);
    assertThat(answer.message())
        .contains("users[0].user.exec: \"sh\" gave no credential")
        .doesNotContain("leaked-secret");
  }

  @Test
  void anExpiredOpenIdTokenIsRenewed() throws IOException {
    String issuer = "http://127.0.0.1:" + serverPort;
    server =
        (request, raw) ->
            raw.response()
                .putHeader("Content-Type", "application/json")
                .end(
                    "{\"token_endpoint\": \""
                        + issuer
                        + "/token\", \"id_token\": \"renewed\", \"refresh_token\": \"next\"}");
    String expired = "e30." + Secrets.encode("{\"exp\":1000}") + ".c2ln";
    start(
        kubeconfig(
            "auth-provider: {name: oidc, config: {id-token: '%s', refresh-token: r, client-id: c, idp-issuer-url: '%s', idp-certificate-authority-data: '%s'}}"
                .formatted(expired, issuer, Secrets.encode(Pem.of(authority.chain())))));
    call("GET /version", "");
    assertThat(tokens()).endsWith("Bearer renewed");
    assertThat(folder.resolve("config")).content().contains("next");
  }

  @Test
  void aSharedProxyLendsNothingAndTellsStrangersNothing() throws IOException {
    authenticator = CallerAuthenticator.shared();
    start();
    server = (request, raw) -> raw.response().end("{\"status\": {\"allowed\": false}}");
    assertThat(call("GET /version", "").status()).isEqualTo(401);
    assertThat(call("POST " + PODS, FORBIDDEN_POD, "Authorization: Bearer eve").message())
        .startsWith("The cluster does not let you create pods");
    assertThat(tokens()).containsOnly("Bearer eve");
  }

  @Test
  void whatOneCallersPullSecretFetchedIsNotServedToAnother() throws IOException {
    try (var images = new FakeRegistry()) {
      images.serveImage("x", "1", "private-entrypoint");
      images.stubFor(
          any(anyUrl())
              .atPriority(1)
              .withHeader("Authorization", absent())
              .willReturn(unauthorized().withHeader("WWW-Authenticate", "Basic realm=\"r\"")));
      registry = images.url();
      authenticator = CallerAuthenticator.shared();
      start();
      ObjectNode secret = Json.object().put("type", "kubernetes.io/dockerconfigjson");
      secret
          .putObject("data")
          .put(
              ".dockerconfigjson",
              Secrets.encode(
                  "{\"auths\": {\"new.test\": {\"username\": \"u\", \"password\": \"p\"}}}"));
      server =
          (request, raw) -> {
            if (request.uri().contains("/secrets/")) {
              boolean may = request.headers().get("Authorization").equals("Bearer alice");
              raw.response().setStatusCode(may ? 200 : 403).end(may ? secret.toString() : "{}");
            } else {
              raw.response()
                  .end(
                      request.uri().endsWith("reviews")
                          ? "{\"status\": {\"allowed\": true}}"
                          : request.body());
            }
          };
      String pod =
          Yaml.pod("imagePullSecrets: [{name: s}]\ncontainers: [{name: main, image: new.test/x:1}]")
              .toString();
      assertThat(call("POST " + PODS, pod, "Authorization: Bearer alice").body())
          .contains("private-entrypoint");
      assertThat(tokens()).containsOnly("Bearer alice");
      seen.clear();
      assertThat(call("POST " + PODS, pod, "Authorization: Bearer bob").message())
          .contains("could not read the pull secrets");
      await().until(() -> seen.stream().anyMatch(request -> request.uri().endsWith("/events")));
      assertThat(tokens()).containsOnly("Bearer bob");
    }
  }
}

package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.kube.Secrets;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Pem;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.OpenIDConnectionUtils;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/**
 * The way to the API server and, in personal mode, the user's credentials, which it keeps fresh.
 */
public final class Login {
  private static final Duration REREAD_AFTER = Duration.ofMinutes(1);
  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);
  private static final Duration MARGIN = Duration.ofSeconds(10);

  /** What a request is sent with. An empty {@code authorization} is none. */
  record Credentials(
      ClientSSLOptions tls, String authorization, MultiMap impersonation, Instant until) {
    @Override
    public String toString() {
      return "Credentials[until " + until + "]";
    }
  }

  private final Vertx vertx;
  private final WorkerExecutor worker;
  private final Optional<Path> file;
  private final Kubeconfig first;
  private final boolean lends;
  private Future<Credentials> current;
  private Instant until;

  private Login(Vertx vertx, Optional<Path> file, Optional<String> context, boolean lends) {
    this.vertx = vertx;
    // Vert.x's own workers report a task that takes a minute, as signing in with a browser may.
    this.worker = vertx.createSharedWorkerExecutor("proxy-login", 1, 1, TimeUnit.HOURS);
    this.file = file;
    this.lends = lends;
    this.first = Kubeconfig.read(file, context);
    first.server();
    first.proxy();
    Credentials credentials = load(first);
    this.current = Future.succeededFuture(credentials);
    this.until = credentials.until();
  }

  /** With the credentials of the kubeconfig's user. It may wait for a credential plugin. */
  public static Login asUser(Vertx vertx, Optional<Path> kubeconfig, Optional<String> context) {
    return new Login(vertx, kubeconfig, context, true);
  }

  /** With the server's address and CA only. */
  public static Login asNobody(Vertx vertx, Optional<Path> kubeconfig, Optional<String> context) {
    return new Login(vertx, kubeconfig, context, false);
  }

  Kubeconfig kubeconfig() {
    return first;
  }

  public String server() {
    return first.server().getHost()
        + (first.server().getPort() < 0 ? "" : ":" + first.server().getPort());
  }

  /** Requests that find them stale all wait for one renewal. */
  synchronized Future<Credentials> credentials() {
    if (Instant.now().isAfter(until)) {
      until = Instant.MAX;
      current =
          worker
              .executeBlocking(this::reload, false)
              .andThen(
                  result ->
                      keepUntil(
                          result.succeeded()
                              ? result.result().until()
                              : Instant.now().plus(RETRY_AFTER)));
    }
    return current;
  }

  private synchronized void keepUntil(Instant time) {
    until = time;
  }

  /** The API server did not accept these. Returns whether there may be better ones. */
  synchronized boolean reject(Credentials refused) {
    if (lends && refused.equals(current.result())) {
      until = Instant.MIN;
    }
    return lends;
  }

  /** It stays with the context that it began with, whatever `kubectl config use-context` does. */
  private Credentials reload() {
    Kubeconfig config = Kubeconfig.read(file, Optional.of(first.context()));
    if (!config.server().equals(first.server())) {
      throw config.cluster().fault("server", "has changed. Start the proxy again.");
    }
    return load(config);
  }

  private Credentials load(Kubeconfig config) {
    ClientSSLOptions tls = trust(config.cluster());
    Instant soon = Instant.now().plus(REREAD_AFTER);
    if (!lends) {
      return new Credentials(tls, "", HttpHeaders.headers(), soon);
    }
    Kubeconfig.Entry user = config.user();
    String token =
        user.text("tokenFile").isEmpty() ? user.text("token") : user.content("tokenFile").strip();
    String certificate = user.content("client-certificate");
    String key = user.content("client-key");
    Instant expiry = soon;
    if (token.isEmpty() && user.node().hasNonNull("auth-provider")) {
      token = openIdToken(config);
    } else if (token.isEmpty() && certificate.isEmpty() && user.node().hasNonNull("exec")) {
      JsonNode status = CredentialPlugin.run(config);
      token = Json.text(status, "token");
      certificate = Json.text(status, "clientCertificateData");
      key = Json.text(status, "clientKeyData");
      // A plugin that keeps its own cache gives the same token until its last moment.
      expiry =
          Collections.max(
              List.of(
                  Instant.now().plus(RETRY_AFTER),
                  Json.instant(status.path("expirationTimestamp"))
                      .orElse(Instant.MAX)
                      .minus(MARGIN)));
    }
    if (!certificate.isEmpty()) {
      tls.setKeyCertOptions(keys(user, certificate, key));
    }
    if (!token.matches("[!-~]*")) {
      throw user.fault("token", "has characters that no token has. Sign in again.");
    }
    String authorization =
        !token.isEmpty()
            ? "Bearer " + token
            : user.text("username").isEmpty()
                ? ""
                : "Basic " + Secrets.encode(user.text("username") + ":" + user.text("password"));
    return new Credentials(tls, authorization, impersonation(user), expiry);
  }

  private static ClientSSLOptions trust(Kubeconfig.Entry cluster) {
    boolean unverified = cluster.node().path("insecure-skip-tls-verify").booleanValue(false);
    var tls =
        new ClientSSLOptions()
            .setTrustAll(unverified)
            .setHostnameVerificationAlgorithm(unverified ? "" : "HTTPS");
    String authority = cluster.content("certificate-authority");
    try {
      return authority.isEmpty()
          ? tls
          : tls.setTrustOptions(
              new PemTrustOptions()
                  .addCertValue(Buffer.buffer(Pem.of(Pem.certificates(authority)))));
    } catch (GeneralSecurityException e) {
      throw cluster.fault(
          "certificate-authority", Text.reason(e) + ". Give the cluster's CA as PEM.");
    }
  }

  private static PemKeyCertOptions keys(Kubeconfig.Entry user, String certificate, String key) {
    try {
      Identity identity = Identity.parse(certificate, key);
      return new PemKeyCertOptions()
          .setCertValue(Buffer.buffer(Pem.of(identity.chain())))
          .setKeyValue(Buffer.buffer(Pem.of(identity.key())));
    } catch (GeneralSecurityException e) {
      throw user.fault(
          "client-certificate", Text.reason(e) + ". Give a PEM certificate and its own key.");
    }
  }

  private static MultiMap impersonation(Kubeconfig.Entry user) {
    MultiMap headers = HttpHeaders.headers();
    if (!user.text("as").isEmpty()) {
      headers
          .set("Impersonate-User", user.text("as"))
          .set("Impersonate-Group", Json.strings(user.node().path("as-groups")));
      user.node()
          .path("as-user-extra")
          .properties()
          .forEach(
              extra ->
                  headers.set(
                      "Impersonate-Extra-" + URLEncoder.encode(extra.getKey(), UTF_8),
                      Json.strings(extra.getValue())));
      if (!user.text("as-uid").isEmpty()) {
        headers.set("Impersonate-Uid", user.text("as-uid"));
      }
    }
    return headers;
  }

  /** An expired one is renewed, and written back to the kubeconfig as kubectl does. */
  private String openIdToken(Kubeconfig kubeconfig) {
    Kubeconfig.Entry user = kubeconfig.user();
    if (!Json.text(user.node(), "auth-provider", "name").equals("oidc")) {
      throw user.fault(
          "auth-provider.name", "only oidc is supported. Use your provider's credential plugin.");
    }
    try {
      Config config =
          file.map(path -> Config.fromKubeconfig(kubeconfig.context(), path.toFile()))
              .orElseGet(() -> Config.autoConfigure(kubeconfig.context()));
      return OpenIDConnectionUtils.idTokenExpired(config)
          ? OpenIDConnectionUtils.resolveOIDCTokenFromAuthConfig(
                  config,
                  config.getAuthProvider().getConfig(),
                  new Vertx5HttpClientFactory(vertx).newBuilder())
              .orTimeout(30, TimeUnit.SECONDS)
              .join()
          : Json.text(user.node(), "auth-provider", "config", "id-token");
    } catch (RuntimeException e) {
      throw user.fault("auth-provider", "its token cannot be renewed. Sign in again.");
    }
  }
}

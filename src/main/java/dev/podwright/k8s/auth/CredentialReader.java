package dev.podwright.k8s.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.tls.Identity;
import io.vertx.core.Vertx;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Turns a kubeconfig's user into credentials. It may block on a plugin or an identity provider. */
record CredentialReader(Vertx vertx, ClusterSelection selection) {
  /** As often as client-go reads a token file again. */
  private static final Duration REREAD_AFTER = Duration.ofMinutes(1);

  /** A plugin's credential is renewed this long before it expires. */
  private static final Duration EXPIRY_MARGIN = Duration.ofSeconds(10);

  /** The cluster's CA alone. */
  static Credentials anonymous(Kubeconfig config) {
    return new Credentials(
        ClientTls.of(config.cluster(), Optional.empty()),
        "",
        Impersonation.NONE,
        Instant.now().plus(REREAD_AFTER));
  }

  /** As in kubectl, a plugin runs only for a user who has no token, password or certificate. */
  Credentials read(Kubeconfig config) {
    KubeconfigEntry user = config.user();
    Impersonation impersonation = Impersonation.of(user, selection.impersonation());
    Optional<Identity> certificate =
        identity(
            user,
            "client-certificate",
            user.dataOrFile("client-certificate"),
            user.dataOrFile("client-key"));
    String authorization = authorization(config);
    Instant renewAt = Instant.now().plus(REREAD_AFTER);
    if (authorization.isEmpty() && certificate.isEmpty() && user.has("exec")) {
      JsonNode status = CredentialPlugin.run(config);
      authorization = bearer(user, "exec", Json.text(status, "token"));
      certificate =
          identity(
              user,
              "exec",
              Json.text(status, "clientCertificateData"),
              Json.text(status, "clientKeyData"));
      Instant expiry = Json.instant(status.path("expirationTimestamp")).orElse(Instant.MAX);
      // A plugin that keeps its own cache gives the same token until its last moment.
      renewAt =
          Collections.max(
              List.of(
                  Instant.now().plus(CredentialSource.RETRY_AFTER), expiry.minus(EXPIRY_MARGIN)));
    }
    return new Credentials(
        ClientTls.of(config.cluster(), certificate), authorization, impersonation, renewAt);
  }

  private String authorization(Kubeconfig config) {
    KubeconfigEntry user = config.user();
    String bearer = staticToken(user);
    if (!bearer.isEmpty()) {
      return bearer;
    }
    if (user.has("auth-provider")) {
      return bearer(
          user, "auth-provider", OpenIdToken.current(vertx, selection.kubeconfig(), config));
    }
    return user.text("username").isEmpty()
        ? ""
        : "Basic "
            + Base64.getEncoder()
                .encodeToString(
                    (user.text("username") + ":" + user.text("password")).getBytes(UTF_8));
  }

  /** The token file wins. The token beside it serves while the file is missing or empty. */
  private static String staticToken(KubeconfigEntry user) {
    String inline = bearer(user, "token", user.text("token"));
    try {
      String token = user.fileContent("tokenFile").strip();
      if (token.isEmpty() && !user.text("tokenFile").isEmpty()) {
        throw user.problem("tokenFile", "names an empty file. Write the token into it.");
      }
      return token.isEmpty() ? inline : bearer(user, "tokenFile", token);
    } catch (BadInputException e) {
      if (inline.isEmpty()) {
        throw e;
      }
      return inline;
    }
  }

  private static String bearer(KubeconfigEntry user, String field, String token) {
    if (!token.strip().matches("[!-~]*")) {
      throw user.problem(
          field, "the token has spaces, line breaks or characters outside ASCII. Sign in again.");
    }
    return token.isBlank() ? "" : "Bearer " + token.strip();
  }

  private static Optional<Identity> identity(
      KubeconfigEntry user, String field, String certificate, String key) {
    try {
      return certificate.isEmpty()
          ? Optional.empty()
          : Optional.of(Identity.parse(certificate, key));
    } catch (GeneralSecurityException e) {
      throw user.problem(field, Text.reason(e) + ". Give a PEM certificate and its own key.");
    }
  }
}

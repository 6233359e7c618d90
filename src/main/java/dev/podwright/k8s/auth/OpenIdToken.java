package dev.podwright.k8s.auth;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.OpenIDConnectionUtils;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The token of a user with {@code auth-provider: oidc}. */
final class OpenIdToken {
  private static final int TIMEOUT_SECONDS = 30;

  private OpenIdToken() {}

  /** An expired token is renewed, and written back to the kubeconfig as kubectl does. */
  static String current(Vertx vertx, Optional<Path> file, Kubeconfig kubeconfig) {
    KubeconfigEntry provider = kubeconfig.user().map("auth-provider");
    if (!provider.text("name").equals("oidc")) {
      throw provider.problem(
          "name", "only oidc is supported. Use your provider's credential plugin.");
    }
    String stored = provider.map("config").text("id-token");
    try {
      // fabric8 does the renewal, and writes only to a file that it has opened itself.
      Config config =
          file.map(path -> Config.fromKubeconfig(kubeconfig.context(), path.toFile()))
              .orElseGet(() -> Config.autoConfigure(kubeconfig.context()));
      return OpenIDConnectionUtils.idTokenExpired(config)
          ? requireNonNull(
              OpenIDConnectionUtils.resolveOIDCTokenFromAuthConfig(
                      config,
                      config.getAuthProvider().getConfig(),
                      new Vertx5HttpClientFactory(vertx).newBuilder())
                  .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                  .join())
          : stored;
    } catch (RuntimeException e) {
      throw provider.problem("config", "its token cannot be renewed. Sign in again.");
    }
  }
}

package dev.podwright.kube;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.fabric8.kubernetes.model.jackson.Jackson2JdkTypesModule;
import io.vertx.core.Vertx;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.ext.web.client.WebClientOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.json.JsonMapper;

/** Makes a client of a kubeconfig, and says what is wrong with one in the user's terms. */
final class Clients {
  /**
   * Before a closed watch is opened again; each failure doubles it, five times at most. Quiet
   * watches are closed all the time, and a replica hears of no new policy meanwhile.
   */
  private static final int REOPEN_MILLIS = 100;

  private Clients() {}

  /** A WebSocket that has said nothing for {@code silenceSeconds} is closed; 0 is never. */
  static KubernetesClient create(
      Vertx vertx, Optional<Path> kubeconfig, Optional<String> context, int silenceSeconds) {
    Config config;
    try {
      if (kubeconfig.isPresent() && !Files.isReadable(kubeconfig.get())) {
        throw new BadInputException(
            kubeconfig.get() + ": cannot be read. Check the path given to --kubeconfig.");
      }
      config =
          kubeconfig
              .map(file -> Config.fromKubeconfig(context.orElse(null), file.toFile()))
              .orElseGet(() -> Config.autoConfigure(context.orElse(null)));
    } catch (BadInputException e) {
      throw e;
    } catch (RuntimeException e) {
      // Without the parser's words, which may quote a token.
      throw new BadInputException(
          kubeconfig.map(Path::toString).orElse("The kubeconfig")
              + ": is not a usable kubeconfig. Try it with `kubectl config view`.",
          e);
    }
    // fabric8 falls back on the current context, which may well be another cluster.
    List<String> known = config.getContexts().stream().map(named -> named.getName()).toList();
    if (context.isPresent() && !known.contains(context.get())) {
      throw new BadInputException(
          "--context: the kubeconfig has no context "
              + Text.quote(context.get())
              + ". "
              + (known.isEmpty()
                  ? "Check --kubeconfig or KUBECONFIG."
                  : Text.printable(Text.suggest(context.get(), known))));
    }
    if (config.getCurrentContext() == null
        && (kubeconfig.isPresent() || System.getenv("KUBERNETES_SERVICE_HOST") == null)) {
      throw new BadInputException(
          "No cluster is configured. Give --kubeconfig a file with a current context, or set KUBECONFIG. `serve` also runs without one, given --policies.");
    }
    config.setRequestRetryBackoffLimit(2);
    config.setWatchReconnectInterval(REOPEN_MILLIS);
    config.setUserAgent("podwright");
    try {
      clientCertificate(config)
          .ifPresent(
              certificate -> config.setClientKeyAlgo(certificate.getPublicKey().getAlgorithm()));
      return new KubernetesClientBuilder()
          .withConfig(config)
          .withKubernetesSerialization(serialization())
          .withHttpClientFactory(
              new Vertx5HttpClientFactory(vertx) {
                @Override
                protected void additionalConfig(
                    WebClientOptions http, WebSocketClientOptions sockets, PoolOptions pool) {
                  sockets.setReadIdleTimeout(silenceSeconds).setIdleTimeoutUnit(TimeUnit.SECONDS);
                }
              })
          .build();
    } catch (IOException
        | GeneralSecurityException
        | KubernetesClientException
        | IllegalArgumentException e) {
      throw new BadInputException(
          kubeconfig.map(Path::toString).orElse("The kubeconfig")
              + ": has a server, certificate or key that cannot be used. Try it with `kubectl get pods`.",
          e);
    }
  }

  /**
   * Left to itself, fabric8 loads its model of every kind, which takes 10 MiB. Podwright uses none
   * of them.
   */
  private static KubernetesSerialization serialization() {
    var serialization =
        new KubernetesSerialization(
            JsonMapper.builderWithJackson2Defaults()
                .addModule(new Jackson2JdkTypesModule())
                .build(),
            false);
    serialization.registerKubernetesResource(Status.class);
    return serialization;
  }

  /** It says what kind of key goes with it. fabric8 takes every PKCS#8 key for RSA. */
  private static Optional<Certificate> clientCertificate(Config config)
      throws IOException, GeneralSecurityException {
    if (config.getClientCertData() == null && config.getClientCertFile() == null) {
      return Optional.empty();
    }
    try (InputStream in =
        CertUtils.getInputStreamFromDataOrFile(
            config.getClientCertData(), config.getClientCertFile())) {
      return Optional.of(CertificateFactory.getInstance("X.509").generateCertificate(in));
    }
  }
}

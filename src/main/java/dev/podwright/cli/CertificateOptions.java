package dev.podwright.cli;

import dev.podwright.app.Runtimes;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.kube.Cluster;
import dev.podwright.tls.CertificateFiles;
import dev.podwright.tls.Issuer;
import dev.podwright.tls.ServingKeys;
import dev.podwright.webhook.SelfManagedCertificate;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/**
 * Where {@code serve} gets its certificate: from files, from its own CA, or made up for a trial.
 */
final class CertificateOptions {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateOptions.class);
  private static final Duration FILE_POLL = Duration.ofSeconds(1);
  private static final Duration SECRET_POLL = Duration.ofSeconds(5);

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "The certificate chain, as PEM. Reloaded when it changes.")
  private @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, as PEM.")
  private @Nullable Path key;

  @Option(
      names = "--tls-secret",
      paramLabel = "NAMESPACE/NAME",
      description = "Instead, issue and renew a CA and certificate in this existing Secret.")
  private @Nullable String secret;

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description =
          "With --tls-secret: the Service, in the Secret's namespace. Default: podwright.")
  private String service = "podwright";

  @Option(
      names = "--webhook-configuration",
      paramLabel = "NAME",
      description =
          "With --tls-secret: the two webhook configurations that get the CA bundle. Default: podwright.")
  private String webhookConfiguration = "podwright";

  void validate() {
    if ((certificate == null) != (key == null)) {
      throw new BadInputException("--tls-cert and --tls-key go together. Give both.");
    }
    if (secret != null && certificate != null) {
      throw new BadInputException("--tls-secret and --tls-cert are alternatives. Give one.");
    }
    if (secret != null && !secret.matches("[^/]+/[^/]+")) {
      throw new BadInputException(
          "--tls-secret: " + Text.quote(secret) + " has no namespace. Write it as NAMESPACE/NAME.");
    }
  }

  boolean needsCluster() {
    return secret != null;
  }

  /** Gives {@code keys} a certificate, now or soon, and keeps it current. */
  void supply(ServingKeys keys, Optional<Cluster> cluster) {
    if (certificate != null && key != null) {
      Runtimes.repeat(
          Runtimes.thread("certificate"),
          FILE_POLL,
          new CertificateFiles(certificate, key, keys)::poll);
    } else if (secret != null) {
      String[] parts = secret.split("/", 2);
      var names =
          new SelfManagedCertificate.Names(parts[0], parts[1], service, webhookConfiguration);
      Runtimes.repeat(
          Runtimes.thread("certificate"),
          SECRET_POLL,
          new SelfManagedCertificate(cluster.orElseThrow(), names, keys)::poll);
    } else {
      keys.serve(
          Issuer.serving(
              Issuer.authority(Instant.now()), List.of("localhost", "127.0.0.1"), Instant.now()));
      LOG.warn(
          "Serving a throwaway certificate that no client trusts. For real use, give --tls-cert and --tls-key.");
    }
  }
}

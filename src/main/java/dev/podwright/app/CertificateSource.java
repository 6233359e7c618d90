package dev.podwright.app;

import dev.podwright.k8s.client.Cluster;
import dev.podwright.tls.CertificateFiles;
import dev.podwright.tls.ServingKeys;
import dev.podwright.webhook.SelfManagedCertificate;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where a server gets its TLS certificate. */
public sealed interface CertificateSource {
  /** Gives {@code keys} a certificate, now or soon, and keeps it current. */
  void supply(ServingKeys keys, Optional<Cluster> cluster);

  /** PEM files, which are reloaded when they change. */
  record FromFiles(Path certificate, Path key) implements CertificateSource {
    @Override
    public void supply(ServingKeys keys, Optional<Cluster> cluster) {
      Runtimes.repeat(
          "certificate", Duration.ofSeconds(1), new CertificateFiles(certificate, key, keys)::poll);
    }
  }

  /** Podwright's own CA, which the replicas keep in a Secret. It needs a cluster. */
  record SelfManaged(SelfManagedCertificate.Names names) implements CertificateSource {
    @Override
    public void supply(ServingKeys keys, Optional<Cluster> cluster) {
      Runtimes.repeat(
          "certificate",
          Duration.ofSeconds(5),
          new SelfManagedCertificate(cluster.orElseThrow(), names, keys)::poll);
    }
  }

  /** One for localhost that no client trusts, for trying the server out. */
  record Throwaway() implements CertificateSource {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateSource.class);

    @Override
    public void supply(ServingKeys keys, Optional<Cluster> cluster) {
      keys.serveFromNewAuthority("localhost", "127.0.0.1");
      LOG.warn(
          "Serving a throwaway certificate that no client trusts. For real use, give --tls-cert and --tls-key.");
    }
  }
}

package dev.podwright.k8s.auth;

import dev.podwright.base.pem.Pem;
import dev.podwright.base.text.Text;
import dev.podwright.tls.Identity;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;

/**
 * What a connection to the API server trusts, and the client certificate that it shows.
 *
 * @param authorities empty for those that Java trusts
 */
public record ClientTls(
    boolean skipsVerification, List<X509Certificate> authorities, Optional<Identity> client) {
  static ClientTls of(KubeconfigEntry cluster, Optional<Identity> client) {
    String pem = cluster.dataOrFile("certificate-authority");
    try {
      return new ClientTls(
          cluster.flag("insecure-skip-tls-verify"),
          pem.isEmpty() ? List.of() : Pem.certificates(pem),
          client);
    } catch (GeneralSecurityException e) {
      throw cluster.problem(
          "certificate-authority", Text.reason(e) + ". Give the cluster's CA as PEM.");
    }
  }

  /** For Vert.x's own HTTP client. */
  public ClientSSLOptions toOptions() {
    var options =
        new ClientSSLOptions()
            .setTrustAll(skipsVerification)
            .setHostnameVerificationAlgorithm(skipsVerification ? "" : "HTTPS");
    if (!authorities.isEmpty()) {
      options.setTrustOptions(
          new PemTrustOptions().addCertValue(Buffer.buffer(Pem.of(authorities))));
    }
    client.ifPresent(
        identity ->
            options.setKeyCertOptions(
                new PemKeyCertOptions()
                    .setCertValue(Buffer.buffer(Pem.of(identity.chain())))
                    .setKeyValue(Buffer.buffer(Pem.of(identity.key())))));
    return options;
  }

  /** For fabric8's client, which takes no options for a single request. */
  public SslContext toContext() {
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .sslProvider(SslProvider.JDK)
            .endpointIdentificationAlgorithm(skipsVerification ? null : "HTTPS");
    if (skipsVerification) {
      builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
    } else if (!authorities.isEmpty()) {
      builder.trustManager(authorities);
    }
    client.ifPresent(identity -> builder.keyManager(identity.key(), identity.chain()));
    try {
      return builder.build();
    } catch (SSLException e) {
      throw new UncheckedIOException(e);
    }
  }
}

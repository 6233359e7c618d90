package dev.podwright.webhook;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemTrustOptions;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * Who may ask for reviews.
 *
 * @param authorities PEM; empty to ask for no client certificate
 * @param names the common names that may; empty for any that the authorities have signed
 */
public record AllowedCallers(String authorities, List<String> names) {
  public static final AllowedCallers ANYONE = new AllowedCallers("", List.of());

  void configure(HttpServerOptions options) {
    if (!authorities.isEmpty()) {
      options
          .setClientAuth(ClientAuth.REQUIRED)
          .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(authorities)));
    }
  }

  /** A cluster's own CA signs its users' and its nodes' certificates too. */
  boolean admits(HttpConnection connection) {
    if (names.isEmpty()) {
      return true;
    }
    try {
      var certificate = (X509Certificate) connection.peerCertificates().get(0);
      List<Rdn> subject = new LdapName(certificate.getSubjectX500Principal().getName()).getRdns();
      return subject.stream()
          .anyMatch(
              part -> part.getType().equals("CN") && names.contains(part.getValue().toString()));
    } catch (SSLPeerUnverifiedException | InvalidNameException e) {
      return false;
    }
  }
}

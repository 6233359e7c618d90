package dev.podwright.k8s.auth;

import java.time.Instant;

/**
 * What a request to the API server is sent with.
 *
 * @param authorization the header's value, or empty for none
 * @param renewAt when to look for newer ones
 */
public record Credentials(
    ClientTls tls, String authorization, Impersonation impersonation, Instant renewAt) {
  @Override
  public String toString() {
    return "Credentials[renew at " + renewAt + "]";
  }
}

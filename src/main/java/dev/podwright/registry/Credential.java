package dev.podwright.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/**
 * One way to sign in to a registry. It is part of every cache key, so what one credential fetched
 * is never served to another.
 *
 * @param owner the namespace whose pull secret it is; empty when the whole cluster may use it
 * @param identityToken an OAuth refresh token, or empty
 */
public record Credential(String owner, String username, String password, String identityToken) {
  public static final Credential ANONYMOUS = new Credential("", "", "", "");

  public boolean isAnonymous() {
    return username.isEmpty() && password.isEmpty() && identityToken.isEmpty();
  }

  public String basicHeader() {
    return "Basic "
        + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "Credential[owner=" + owner + "]";
  }
}

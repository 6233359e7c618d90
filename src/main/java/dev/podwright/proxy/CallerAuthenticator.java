package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.server.StatusException;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Who may use the proxy, and as whom. */
public final class CallerAuthenticator {
  private static final Pattern BEARER = Pattern.compile("(?i)bearer ([!-~]+)");
  private static final int TOKEN_BYTES = 32;

  private final Optional<String> token;

  private CallerAuthenticator(Optional<String> token) {
    this.token = token;
  }

  /** Generates a token. Whoever presents it acts as the kubeconfig's user. */
  public static CallerAuthenticator personal() {
    byte[] random = new byte[TOKEN_BYTES];
    new SecureRandom().nextBytes(random);
    return new CallerAuthenticator(Optional.of(HexFormat.of().formatHex(random)));
  }

  /** Each caller's own bearer token is sent on, for the API server to check. */
  public static CallerAuthenticator shared() {
    return new CallerAuthenticator(Optional.empty());
  }

  boolean isShared() {
    return token.isEmpty();
  }

  String token() {
    return token.orElseThrow();
  }

  Caller authenticate(MultiMap headers) {
    Matcher bearer = BEARER.matcher(requireNonNullElse(headers.get(HttpHeaders.AUTHORIZATION), ""));
    if (!bearer.matches()
        || token
            .filter(
                own -> !MessageDigest.isEqual(own.getBytes(UTF_8), bearer.group(1).getBytes(UTF_8)))
            .isPresent()) {
      throw new StatusException(
          401,
          isShared()
              ? "Podwright's proxy needs your own bearer token for the cluster. A client certificate cannot pass through it."
              : "This is not the token of this Podwright proxy. Use the kubeconfig that it printed when it started.");
    }
    return new Caller(
        isShared() ? "Bearer " + bearer.group(1) : "",
        headers.entries().stream()
            .filter(header -> header.getKey().toLowerCase(Locale.ROOT).startsWith("impersonate-"))
            .map(header -> Map.entry(header.getKey(), header.getValue()))
            .toList());
  }
}

package dev.podwright.k8s.auth;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.ProxyType;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.Set;

/**
 * Where the API server is, and the way to it.
 *
 * @param server with no slash at its end. It may have a path, as behind Rancher
 * @param tlsServerName the name in its certificate, or empty when that is its host
 */
public record Endpoint(URI server, String tlsServerName, Optional<URI> proxy) {
  static final String UNUSABLE_PROXY =
      "is not a usable proxy. Write it as http://host:port or socks5://host:port; https:// is not supported.";

  /** Empty for text that is no URL with one of these schemes. */
  static Optional<URI> parse(String text, String defaultScheme, Set<String> schemes) {
    try {
      String url = text.contains("://") ? text : defaultScheme + "://" + text;
      return Optional.of(new URI(url.replaceFirst("/+$", "")))
          .filter(uri -> uri.getHost() != null && uri.getPort() <= 65_535)
          .filter(uri -> schemes.contains(String.valueOf(uri.getScheme())));
    } catch (URISyntaxException e) {
      // Its message would quote a password.
      return Optional.empty();
    }
  }

  static Optional<URI> parseProxy(String text) {
    return parse(text, "http", Set.of("http", "socks5"));
  }

  public boolean usesTls() {
    return server.getScheme().equals("https");
  }

  /** An IPv6 address has no brackets. */
  public String host() {
    return server.getHost().replaceAll("^\\[|]$", "");
  }

  public int port() {
    return server.getPort() >= 0 ? server.getPort() : usesTls() ? 443 : 80;
  }

  /** The name that the server's certificate must have. */
  public String certifiedName() {
    return tlsServerName.isEmpty() ? host() : tlsServerName;
  }

  public Optional<ProxyOptions> proxyOptions() {
    return proxy.map(
        uri -> {
          boolean socks = uri.getScheme().equals("socks5");
          var options =
              new ProxyOptions()
                  .setType(socks ? ProxyType.SOCKS5 : ProxyType.HTTP)
                  .setHost(uri.getHost())
                  .setPort(uri.getPort() >= 0 ? uri.getPort() : socks ? 1080 : 80);
          String[] account = requireNonNullElse(uri.getUserInfo(), "").split(":", 2);
          return account.length < 2
              ? options
              : options.setUsername(account[0]).setPassword(account[1]);
        });
  }

  /** The host and any port, for messages. It has no password. */
  @Override
  public String toString() {
    return server.getHost() + (server.getPort() < 0 ? "" : ":" + server.getPort());
  }
}

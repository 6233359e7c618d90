package dev.podwright.proxy;

import dev.podwright.base.text.Text;
import dev.podwright.server.StatusException;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which headers cross the proxy, and those that it adds. */
final class ProxyHeaders {
  /** They apply to one connection, or are meant for the proxy alone. */
  private static final Set<String> HOP_BY_HOP =
      Set.of(
          "connection",
          "keep-alive",
          "proxy-authenticate",
          "proxy-authorization",
          "proxy-connection",
          "te",
          "trailer",
          "transfer-encoding",
          "upgrade",
          "expect",
          "host",
          "authorization",
          UpgradeByPost.MARK);

  /** A gateway before the API server might obey these, and turn a read into a write. */
  private static final List<String> OVERRIDES =
      List.of(
          "X-HTTP-Method-Override",
          "X-HTTP-Method",
          "X-Method-Override",
          "X-Original-URL",
          "X-Rewrite-URL");

  private static final int MAX_WARNING_BYTES = 1024;

  private ProxyHeaders() {}

  static MultiMap endToEnd(MultiMap headers) {
    MultiMap kept = HttpHeaders.headers();
    for (Map.Entry<String, String> header : headers) {
      if (!HOP_BY_HOP.contains(header.getKey().toLowerCase(Locale.ROOT))) {
        kept.add(header.getKey(), header.getValue());
      }
    }
    return kept;
  }

  static void refuseOverrides(MultiMap headers) {
    for (String name : OVERRIDES) {
      if (headers.contains(name)) {
        throw new StatusException(
            400,
            "Podwright's proxy does not pass the header "
                + name
                + ". Put the method and path in the request line.");
      }
    }
  }

  /** The protocol that a request asks to change to, if the API server speaks it. */
  static Optional<String> upgrade(MultiMap headers) {
    return Optional.ofNullable(headers.get(HttpHeaders.UPGRADE))
        .filter(protocol -> protocol.matches("(?i)websocket|SPDY/3\\.1"))
        .filter(
            protocol ->
                String.join(",", headers.getAll(HttpHeaders.CONNECTION))
                    .toLowerCase(Locale.ROOT)
                    .contains("upgrade"));
  }

  /** The value of a Warning header, in ASCII and on one line. */
  static String warning(String text) {
    var value = new StringBuilder("299 - \"");
    for (char c : Text.printable(Text.cut(text, MAX_WARNING_BYTES)).toCharArray()) {
      value.append(
          c > '~' ? String.format("\\\\u%04x", (int) c) : (c == '"' || c == '\\' ? "\\" : "") + c);
    }
    return value.append('"').toString();
  }
}

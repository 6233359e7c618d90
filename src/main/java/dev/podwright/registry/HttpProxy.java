package dev.podwright.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.text.BadInputException;
import dev.podwright.k8s.auth.ProxyVariables;
import io.vertx.core.net.ProxyOptions;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The HTTP proxy that look-ups go through, and the hosts that are called without it. */
public final class HttpProxy {
  public static final HttpProxy NONE = new HttpProxy(Map.of(), List.of());

  private static final Pattern URL =
      Pattern.compile(
          "(?:http://)?(?:([^:@/]*)(?::([^@/]*))?@)?([-.\\w]+|\\[[0-9a-fA-F:]+])(?::([0-9]{1,5}))?/?");

  private final Map<String, ProxyOptions> byScheme;
  private final List<String> exceptions;

  private HttpProxy(Map<String, ProxyOptions> byScheme, List<String> exceptions) {
    this.byScheme = byScheme;
    this.exceptions = exceptions;
  }

  static HttpProxy at(String url) {
    ProxyOptions server = server(url, "");
    return new HttpProxy(Map.of("http", server, "https", server), List.of());
  }

  /** From HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case. Without them, there is no proxy. */
  static HttpProxy fromEnvironment(Map<String, String> environment) {
    var variables = new ProxyVariables(environment);
    Map<String, ProxyOptions> byScheme = new HashMap<>();
    for (String scheme : List.of("http", "https")) {
      String name = scheme.toUpperCase(Locale.ROOT) + "_PROXY";
      if (!variables.value(name).isEmpty()) {
        byScheme.put(scheme, server(variables.value(name), "reads " + name + ", which "));
      }
    }
    return new HttpProxy(byScheme, List.of(variables.value("NO_PROXY").split(",", -1)));
  }

  /** The same proxy, but not for the hosts that a {@code noProxy} entry names. */
  HttpProxy except(String entry) {
    if (!entry.matches("\\*|(\\*?\\.)?[-.:\\w]+(/[0-9]{1,3})?")) {
      throw new BadInputException(
          "is not a host, a domain or a range of addresses. Write one, such as .corp.example.com or 10.0.0.0/8.");
    }
    return new HttpProxy(byScheme, Stream.concat(exceptions.stream(), Stream.of(entry)).toList());
  }

  /** Empty when the address is called directly. */
  Optional<ProxyOptions> serverFor(URI address) {
    String host = withoutBrackets(requireNonNullElse(address.getHost(), ""));
    return Optional.ofNullable(byScheme.get(address.getScheme()))
        .filter(
            server ->
                exceptions.stream()
                    .noneMatch(entry -> ProxyVariables.covers(entry, host, port(address))));
  }

  /** The error does not quote the URL, which may hold a password. */
  private static ProxyOptions server(String url, String source) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()
        || Pattern.compile("%(?!\\p{XDigit}{2})").matcher(url).find()
        || (parts.group(4) != null && Integer.parseInt(parts.group(4)) > 65535)) {
      throw new BadInputException(
          source
              + "is not a proxy's URL. Write it as http://host:port, or http://user:password@host:port.");
    }
    var server =
        new ProxyOptions()
            .setHost(withoutBrackets(parts.group(3)))
            .setPort(parts.group(4) == null ? 80 : Integer.parseInt(parts.group(4)));
    return parts.group(1) == null
        ? server
        : server
            .setUsername(decode(parts.group(1)))
            .setPassword(parts.group(2) == null ? "" : decode(parts.group(2)));
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static int port(URI address) {
    return address.getPort() >= 0
        ? address.getPort()
        : address.getScheme().equals("https") ? 443 : 80;
  }

  private static String withoutBrackets(String host) {
    return host.replaceAll("[\\[\\]]", "");
  }
}

package dev.podwright.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.BadInputException;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import io.vertx.core.net.ProxyOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The HTTP proxy that look-ups go through, and the hosts that are called without it. */
public final class HttpProxy {
  public static final HttpProxy NONE = new HttpProxy(Map.of(), List.of());

  private static final Pattern URL =
      Pattern.compile(
          "(?:http://)?(?:([^:@/]*)(?::([^@/]*))?@)?([-.\\w]+|\\[[0-9a-fA-F:]+])(?::([0-9]{1,5}))?/?");
  private static final Pattern HOST =
      Pattern.compile("(\\*?\\.)?([-.\\w]+|\\[[0-9a-f:]+])(?::([0-9]{1,5}))?");

  private final Map<String, ProxyOptions> byScheme;
  private final List<Predicate<URI>> exceptions;

  private HttpProxy(Map<String, ProxyOptions> byScheme, List<Predicate<URI>> exceptions) {
    this.byScheme = byScheme;
    this.exceptions = exceptions;
  }

  static HttpProxy at(String url) {
    ProxyOptions server = server(url, "");
    return new HttpProxy(Map.of("http", server, "https", server), List.of());
  }

  /** From HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case. Without them, there is no proxy. */
  static HttpProxy fromEnvironment(Map<String, String> environment) {
    Map<String, ProxyOptions> byScheme = new HashMap<>();
    for (String scheme : List.of("http", "https")) {
      String name = scheme.toUpperCase(Locale.ROOT) + "_PROXY";
      variable(environment, name)
          .ifPresent(url -> byScheme.put(scheme, server(url, "reads " + name + ", which ")));
    }
    // Other programs share this variable, so an entry that only they understand is no mistake.
    return new HttpProxy(
        byScheme,
        Stream.of(variable(environment, "NO_PROXY").orElse("").split(",", -1))
            .flatMap(entry -> exception(entry).stream())
            .toList());
  }

  /** The same proxy, but not for the hosts that a {@code noProxy} entry names. */
  HttpProxy except(String entry) {
    Predicate<URI> more =
        exception(entry)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "is not a host, a domain or a range of addresses. Write one, such as .corp.example.com or 10.0.0.0/8."));
    return new HttpProxy(byScheme, Stream.concat(exceptions.stream(), Stream.of(more)).toList());
  }

  /** Empty when the address is called directly. */
  Optional<ProxyOptions> serverFor(URI address) {
    return Optional.ofNullable(byScheme.get(address.getScheme()))
        .filter(
            server ->
                address.getHost() == null
                    || exceptions.stream().noneMatch(exception -> exception.test(address)));
  }

  private static Optional<String> variable(Map<String, String> environment, String name) {
    return Stream.of(name, name.toLowerCase(Locale.ROOT))
        .map(spelling -> environment.getOrDefault(spelling, ""))
        .filter(value -> !value.isEmpty())
        .findFirst();
  }

  /** The error does not quote the URL, which may hold a password. */
  private static ProxyOptions server(String url, String source) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()
        || Pattern.compile("%(?!\\p{XDigit}{2})").matcher(url).find()
        || (parts.group(4) != null && Integer.parseInt(parts.group(4)) > 65535)) {
      throw new BadInputException(
          source + "is not a proxy's URL. Write it as http://host:port, or http://user:password@host:port.");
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

  /** As Go reads NO_PROXY: a name covers its subdomains too, and with a dot before it only them. */
  private static Optional<Predicate<URI>> exception(String written) {
    String entry = written.strip().toLowerCase(Locale.ROOT);
    if (entry.equals("*")) {
      return Optional.of(address -> true);
    }
    String[] range = entry.split("/", 2);
    InetAddress network = NetUtil.createInetAddressFromIpAddressString(range[0]);
    if (network != null) {
      int bits = network.getAddress().length * 8;
      String prefix = range.length == 2 ? range[1] : Integer.toString(bits);
      return prefix.matches("[0-9]{1,3}") && Integer.parseInt(prefix) <= bits
          ? Optional.of(within(network, Integer.parseInt(prefix)))
          : Optional.empty();
    }
    Matcher parts = HOST.matcher(entry);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        address -> {
          String host = address.getHost().toLowerCase(Locale.ROOT);
          return (host.endsWith("." + parts.group(2))
                  || (parts.group(1) == null && host.equals(parts.group(2))))
              && (parts.group(3) == null || Integer.parseInt(parts.group(3)) == port(address));
        });
  }

  /** A range covers only hosts that are written as addresses. */
  private static Predicate<URI> within(InetAddress network, int prefix) {
    var range = new IpSubnetFilterRule(network, prefix, IpFilterRuleType.ACCEPT);
    return address -> {
      InetAddress literal =
          NetUtil.createInetAddressFromIpAddressString(withoutBrackets(address.getHost()));
      return literal != null && range.matches(new InetSocketAddress(literal, 0));
    };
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

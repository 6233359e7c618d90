package dev.podwright.registry;

import dev.podwright.base.text.Text;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Predicate;

/**
 * The addresses that may be called. Submitters name images, and registries name redirects and token
 * services, so none of these may lead into the cluster's own network.
 *
 * @param listed whether the platform team has named a host, given with its port unless that is 443
 * @param onlyListed whether even a public address must be listed
 */
public record EgressPolicy(Predicate<String> listed, boolean onlyListed, HttpProxy proxy) {
  /**
   * For a user's own machine, and for a staging pod, which can reach only what other pods of its
   * namespace can.
   */
  public static final EgressPolicy ANYWHERE = new EgressPolicy(host -> true, false, HttpProxy.NONE);

  /**
   * Resolves a host, and blocks. Connect to the address that is returned: a second DNS query could
   * give an internal one.
   */
  InetAddress publicAddress(String host) throws UnknownHostException {
    List<InetAddress> addresses = onlyListed ? List.of() : List.of(InetAddress.getAllByName(host));
    if (addresses.isEmpty() || !addresses.stream().allMatch(EgressPolicy::isPublic)) {
      throw LookupException.permanent(
          "leads to %s, %s that Podwright calls only once its registry settings list it"
              .formatted(Text.quote(host), onlyListed ? "a host" : "an internal address"));
    }
    return addresses.get(0);
  }

  static boolean isPublic(InetAddress address) {
    byte[] bytes = address.getAddress();
    int first = bytes[0] & 0xff;
    int second = bytes[1] & 0xff;
    if (!(address instanceof Inet4Address)) {
      // Global unicast, less 2001:0::/32 and 2002::/16, which carry an IPv4 address.
      return first >> 5 == 1
          && !(first == 0x20 && (second == 2 || (second == 1 && bytes[2] == 0 && bytes[3] == 0)));
    }
    return !address.isLoopbackAddress()
        && !address.isLinkLocalAddress()
        && !address.isSiteLocalAddress()
        && first != 0
        && first < 224
        && !(first == 100
            && second >> 6 == 1) // Carrier-grade NAT, which some clusters use for pods.
        && !(first == 198 && second >> 1 == 9)
        && !(first == 192 && second == 0 && bytes[2] == 0)
        && !address.getHostAddress().equals("168.63.129.16"); // Azure's own services.
  }
}

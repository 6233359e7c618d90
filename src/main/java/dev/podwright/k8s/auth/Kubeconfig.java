package dev.podwright.k8s.auth;

import java.net.URI;
import java.util.Optional;
import java.util.Set;

/**
 * One context of a kubeconfig, with the cluster and the user that it names.
 *
 * @param namespace empty when the context names none
 */
record Kubeconfig(String context, String namespace, KubeconfigEntry cluster, KubeconfigEntry user) {
  Endpoint endpoint() {
    if (cluster.text("server").isEmpty()) {
      throw cluster.problem("server", "is required. Write it as https://host:port.");
    }
    URI server =
        Endpoint.parse(cluster.text("server"), "https", Set.of("https", "http"))
            .orElseThrow(
                () ->
                    cluster.problem(
                        "server", "is not a usable address. Write it as https://host:port."));
    Optional<URI> proxy = Endpoint.parseProxy(cluster.text("proxy-url"));
    if (proxy.isEmpty() && !cluster.text("proxy-url").isEmpty()) {
      throw cluster.problem("proxy-url", Endpoint.UNUSABLE_PROXY);
    }
    return new Endpoint(server, cluster.text("tls-server-name"), proxy);
  }
}

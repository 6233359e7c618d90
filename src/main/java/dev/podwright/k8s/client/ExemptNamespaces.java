package dev.podwright.k8s.client;

import dev.podwright.api.Api;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The namespaces that the chart keeps from the webhook, by name and by the start of the name. */
public record ExemptNamespaces(Set<String> names, List<String> prefixes) {
  public static final ExemptNamespaces NONE = new ExemptNamespaces(Set.of(), List.of());

  /** Those that the chart exempts unless it is told otherwise. */
  public static final ExemptNamespaces USUAL =
      new ExemptNamespaces(
          Set.of("kube-system", "kube-node-lease", "kube-public", "podwright-system"), List.of());

  /** From one of Podwright's webhook configurations. */
  public static ExemptNamespaces of(JsonNode configuration) {
    return new ExemptNamespaces(
        Set.copyOf(
            Json.strings(
                configuration.at("/webhooks/0/namespaceSelector/matchExpressions/0/values"))),
        Stream.of(Meta.annotation(configuration, Api.GROUP + "/exempt-prefixes").split(",", -1))
            .filter(prefix -> !prefix.isEmpty())
            .toList());
  }

  public boolean contains(String namespace) {
    return names.contains(namespace) || prefixes.stream().anyMatch(namespace::startsWith);
  }
}

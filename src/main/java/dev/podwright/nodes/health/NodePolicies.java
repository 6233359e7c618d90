package dev.podwright.nodes.health;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Node;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.review.store.PolicyObject;
import dev.podwright.review.store.PolicyStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * The policies about nodes, as they were at one moment. The lists are in order of name, and the
 * first that selects a node applies to it.
 *
 * @param unusable the names of the NodeHealthPolicies whose spec is invalid. Their nodes are left
 *     as they are
 * @param warmups those whose start-up taint this installation may remove
 */
record NodePolicies(
    List<HealthPolicy> usable, Set<String> unusable, List<CompiledNodeWarmup> warmups) {
  static final NodePolicies NONE = new NodePolicies(List.of(), Set.of(), List.of());

  static NodePolicies in(PolicyStore policies, NodeSettings settings) {
    List<PolicyObject> objects = policies.stored(CompiledNodeHealthPolicy.TYPE);
    return new NodePolicies(
        HealthPolicy.usableIn(objects),
        objects.stream()
            .filter(stored -> stored.inForce().isEmpty())
            .map(stored -> Meta.name(stored.json()))
            .collect(Collectors.toSet()),
        policies.inForce(CompiledNodeWarmup.TYPE, CompiledNodeWarmup.class).stream()
            .filter(warmup -> settings.startupTaints().contains(warmup.startupTaint()))
            .toList());
  }

  Optional<HealthPolicy> covering(JsonNode node) {
    Map<String, String> labels = Json.stringMap(node.at("/metadata/labels"));
    return usable.stream().filter(policy -> policy.rules().covers(labels)).findFirst();
  }

  Optional<CompiledNodeWarmup> holding(JsonNode node) {
    return warmups.stream().filter(warmup -> warmup.isWarmingUp(Node.of(node))).findFirst();
  }

  boolean anyReadsPodLogs() {
    return usable.stream().anyMatch(policy -> policy.rules().spec().podLogs() != null);
  }
}

package dev.podwright.nodes.health;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.NodeHealthPolicyStatus;
import dev.podwright.api.PolicyStatus;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.nodes.health.NodeState.Phase;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The nodes that are not healthy, as they were last read or written. maxTaintedNodes is enforced
 * from this, since a watch may lag behind a write.
 */
final class UnhealthyNodes {
  private static final int MAX_LISTED = 50;

  private final Map<String, NodeState> byNode = new ConcurrentHashMap<>();

  boolean has(String node) {
    return byNode.containsKey(node);
  }

  /** Returns the earlier state. */
  NodeState put(String node, NodeState state) {
    return requireNonNullElse(
        state.phase() == Phase.Healthy ? byNode.remove(node) : byNode.put(node, state),
        NodeState.NONE);
  }

  long count(Phase phase) {
    return byNode.values().stream().filter(state -> state.phase() == phase).count();
  }

  long countQuarantined() {
    return byNode.values().stream().filter(state -> state.history().quarantined()).count();
  }

  /** Nodes' names, the one that has been there longest first. */
  Stream<String> nodes(String policy, Phase phase) {
    return of(policy)
        .filter(entry -> entry.getValue().phase() == phase)
        .sorted(
            Comparator.<Map.Entry<String, NodeState>, Instant>comparing(
                    entry -> entry.getValue().since().orElse(Instant.EPOCH))
                .thenComparing(Map.Entry::getKey))
        .map(Map.Entry::getKey);
  }

  NodeHealthPolicyStatus status(
      JsonNode policy, List<Problem> problems, boolean mayEvict, Instant now) {
    String name = Meta.name(policy);
    List<PolicyStatus.Condition> current =
        Statuses.read(policy, NodeHealthPolicyStatus.class).conditions();
    var ready =
        PolicyStatus.Condition.of(
            current,
            "Ready",
            problems.isEmpty(),
            problems.isEmpty() ? "InForce" : "Unusable",
            problems.isEmpty() ? "The policy is in force." : Statuses.unusable(problems),
            now);
    List<NodeHealthPolicyStatus.Entry> listed =
        of(name)
            .sorted(Map.Entry.comparingByKey())
            .limit(MAX_LISTED)
            .map(
                entry ->
                    new NodeHealthPolicyStatus.Entry(
                        entry.getKey(),
                        entry.getValue().shownPhase(),
                        Text.cut(entry.getValue().evidence(), 1024)))
            .toList();
    return new NodeHealthPolicyStatus(
        Meta.generation(policy),
        policy.path("spec").has("evict")
            ? List.of(ready, evictionAllowed(current, mayEvict, now))
            : List.of(ready),
        (int) nodes(name, Phase.Tainted).count(),
        (int) nodes(name, Phase.HeldBack).count(),
        policy.path("spec").has("quarantine")
            ? (int) of(name).filter(entry -> entry.getValue().history().quarantined()).count()
            : null,
        listed.isEmpty() ? null : listed);
  }

  private static PolicyStatus.Condition evictionAllowed(
      @Nullable List<PolicyStatus.Condition> current, boolean mayEvict, Instant now) {
    return PolicyStatus.Condition.of(
        current,
        "EvictionAllowed",
        mayEvict,
        mayEvict ? "Allowed" : "EvictionOff",
        mayEvict
            ? "Podwright may evict pods."
            : "spec.evict has no effect, since Podwright may not evict pods. Set the chart's value nodeHealth.evict=true.",
        now);
  }

  private Stream<Map.Entry<String, NodeState>> of(String policy) {
    return byNode.entrySet().stream().filter(entry -> entry.getValue().policy().equals(policy));
  }
}

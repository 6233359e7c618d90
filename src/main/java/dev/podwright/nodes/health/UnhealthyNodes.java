package dev.podwright.nodes.health;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.nodes.health.NodeState.Phase;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The nodes that are not healthy, as they were last read or written. maxTaintedNodes is enforced
 * from this, since a watch may lag behind a write. Only the leader knows them.
 */
final class UnhealthyNodes {
  record Entry(String name, NodeState state) {}

  private final Map<String, NodeState> byNode = new ConcurrentHashMap<>();

  UnhealthyNodes(MeterRegistry metrics) {
    for (Phase phase : EnumSet.complementOf(EnumSet.of(Phase.Healthy))) {
      Gauge.builder("podwright.unhealthy.nodes", () -> count(state -> state.phase() == phase))
          .description("Nodes that are not healthy. Only the leader counts them")
          .tag("phase", phase.name())
          .register(metrics);
    }
    Gauge.builder(
            "podwright.quarantined.nodes", () -> count(state -> state.history().quarantined()))
        .description("Tainted nodes that wait for a person")
        .register(metrics);
  }

  boolean has(String node) {
    return byNode.containsKey(node);
  }

  /** Returns the earlier state. */
  NodeState put(String node, NodeState state) {
    return requireNonNullElse(
        state.phase() == Phase.Healthy ? byNode.remove(node) : byNode.put(node, state),
        NodeState.NONE);
  }

  /** In no order. */
  Stream<Entry> of(String policy) {
    return byNode.entrySet().stream()
        .filter(entry -> entry.getValue().policy().equals(policy))
        .map(entry -> new Entry(entry.getKey(), entry.getValue()));
  }

  /** Nodes' names, the one that has been in the phase longest first. */
  Stream<String> names(String policy, Phase phase) {
    return of(policy)
        .filter(node -> node.state().phase() == phase)
        .sorted(
            Comparator.comparing((Entry node) -> node.state().since().orElse(Instant.EPOCH))
                .thenComparing(Entry::name))
        .map(Entry::name);
  }

  private long count(Predicate<NodeState> wanted) {
    return byNode.values().stream().filter(wanted).count();
  }
}

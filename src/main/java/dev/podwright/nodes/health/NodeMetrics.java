package dev.podwright.nodes.health;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumSet;

/** The gauges of unhealthy and held nodes. Only the leader counts them. */
final class NodeMetrics {
  private NodeMetrics() {}

  static void register(MeterRegistry metrics, UnhealthyNodes unhealthy, Collection<Hold> holds) {
    for (NodeState.Phase phase : EnumSet.complementOf(EnumSet.of(NodeState.Phase.Healthy))) {
      Gauge.builder("podwright.unhealthy.nodes", () -> unhealthy.count(phase))
          .description("Nodes that are not healthy. Only the leader counts them")
          .tag("phase", phase.name())
          .register(metrics);
    }
    Gauge.builder("podwright.quarantined.nodes", unhealthy::countQuarantined)
        .description("Tainted nodes that wait for a person")
        .register(metrics);
    for (Hold.Cause cause : Hold.Cause.values()) {
      Gauge.builder(
              "podwright.held.nodes",
              () -> holds.stream().filter(hold -> hold.cause() == cause).count())
          .description("New nodes that still have their start-up taint")
          .tag("cause", cause.word())
          .register(metrics);
    }
    Gauge.builder(
            "podwright.held.longest",
            () ->
                holds.stream()
                    .mapToLong(hold -> Duration.between(hold.since(), Instant.now()).toSeconds())
                    .max()
                    .orElse(0))
        .baseUnit("seconds")
        .description("How long the node that has been held longest has been held")
        .register(metrics);
  }
}

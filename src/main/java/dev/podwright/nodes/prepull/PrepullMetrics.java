package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.CuratedImageStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import tools.jackson.databind.JsonNode;

/** Totals over all CuratedImages, read from their status. Every replica reports the same. */
final class PrepullMetrics {
  private PrepullMetrics() {}

  static void register(MeterRegistry metrics, Supplier<List<JsonNode>> images) {
    Map<String, Predicate<JsonNode>> states =
        Map.of(
            "pinned", image -> DigestStatus.of(image).hasDigest(),
            "check_failing", image -> !DigestStatus.of(image).passed(),
            "held_back", PrepullPlanner::waitsForSlot);
    states.forEach(
        (state, test) ->
            Gauge.builder(
                    "podwright.curated.images", () -> images.get().stream().filter(test).count())
                .description("CuratedImages. One may be in several states")
                .tag("state", state)
                .register(metrics));
    Map.<String, ToIntFunction<CuratedImageStatus>>of(
            "ready",
            status -> requireNonNullElse(status.nodesReady(), 0),
            "wanted",
            status -> requireNonNullElse(status.nodesWanted(), 0))
        .forEach(
            (state, field) ->
                Gauge.builder(
                        "podwright.prepull.nodes",
                        () ->
                            images.get().stream()
                                .map(PrepullPlanner::statusOf)
                                .mapToInt(field)
                                .sum())
                    .description("Nodes, counted once for each image that is pre-pulled")
                    .tag("state", state)
                    .register(metrics));
  }
}

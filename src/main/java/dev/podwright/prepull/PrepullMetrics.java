package dev.podwright.prepull;

import dev.podwright.base.json.Json;
import dev.podwright.reconcile.Statuses;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Totals over all CuratedImages, read from their status. Every replica reports the same. */
final class PrepullMetrics {
  private PrepullMetrics() {}

  static void register(MeterRegistry metrics, Supplier<List<JsonNode>> images) {
    Map<String, Predicate<JsonNode>> states =
        Map.of(
            "pinned", image -> Standing.of(image).hasDigest(),
            "check_failing", image -> !Standing.of(image).passed(),
            "held_back",
                image ->
                    Json.text(Statuses.condition(image, PrepullPlanner.PREPULLED), "reason")
                        .equals(Rollout.HELD_BACK));
    states.forEach(
        (state, test) ->
            Gauge.builder(
                    "podwright.curated.images", () -> images.get().stream().filter(test).count())
                .description("CuratedImages. One may be in several states")
                .tag("state", state)
                .register(metrics));
    Map.of("ready", "/status/nodesReady", "wanted", "/status/nodesWanted")
        .forEach(
            (state, field) ->
                Gauge.builder(
                        "podwright.prepull.nodes",
                        () ->
                            images.get().stream()
                                .mapToInt(image -> image.at(field).intValue(0))
                                .sum())
                    .description("Nodes, counted once for each image that is pre-pulled")
                    .tag("state", state)
                    .register(metrics));
  }
}

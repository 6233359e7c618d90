package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Totals over all CuratedImages, read from their status. Every replica reports the same. */
record PrepullMetrics(MeterRegistry metrics, Supplier<Stream<CuratedImageObject>> images) {
  void register() {
    countImages("pinned", image -> image.digest().hasDigest());
    countImages("check_failing", image -> !image.digest().passed());
    countImages("held_back", CuratedImageObject::waitsForSlot);
    sumNodes("ready", image -> requireNonNullElse(image.status().nodesReady(), 0));
    sumNodes("wanted", image -> requireNonNullElse(image.status().nodesWanted(), 0));
  }

  private void countImages(String state, Predicate<CuratedImageObject> isInState) {
    Gauge.builder("podwright.curated.images", () -> images.get().filter(isInState).count())
        .description("CuratedImages. One may be in several states")
        .tag("state", state)
        .register(metrics);
  }

  private void sumNodes(String state, ToIntFunction<CuratedImageObject> nodes) {
    Gauge.builder("podwright.prepull.nodes", () -> images.get().mapToInt(nodes).sum())
        .description("Nodes, counted once for each image that is pre-pulled")
        .tag("state", state)
        .register(metrics);
  }
}

package dev.podwright.prepull;

import dev.podwright.api.CuratedImage;
import dev.podwright.feature.images.CompiledCuratedImage;
import dev.podwright.k8s.Meta;
import dev.podwright.policy.Policy;
import dev.podwright.reconcile.WorkQueue;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/**
 * Runs each CuratedImage's checks in the background, so that a slow registry holds up no other
 * image.
 */
final class Checks {
  /** A refresh that fell due during a restart of no more than this is made up for. */
  private static final Duration RESTART = Duration.ofMinutes(10);

  /**
   * @param request the object, its generation and its refresh annotation
   */
  private record Run(
      String request,
      List<Policy> judges,
      Instant lastRefresh,
      CompletableFuture<Standing> outcome) {}

  private final Inspector inspector;
  private final WorkQueue queue;
  private final MeterRegistry metrics;
  private final Map<String, Run> runs = new HashMap<>();

  Checks(Inspector inspector, WorkQueue queue, MeterRegistry metrics) {
    this.inspector = inspector;
    this.queue = queue;
    this.metrics = metrics;
  }

  /**
   * Empty while a check is under way. The key is queued when that ends, and when the next is due.
   */
  Optional<Standing> standing(
      String key, JsonNode object, CompiledCuratedImage curated, List<Policy> judges, Instant now) {
    String request =
        Meta.uid(object)
            + "/"
            + Meta.generation(object)
            + "/"
            + Meta.annotation(object, CuratedImage.REFRESH);
    Run run = runs.get(key);
    if (run != null && !run.outcome().isDone() && run.request().equals(request)) {
      return Optional.empty();
    }
    if (run != null && run.outcome().isCompletedExceptionally()) {
      runs.remove(key);
      run.outcome().join();
    }
    boolean sameRequest = run != null && run.request().equals(request);
    Instant last = run == null ? now.minus(RESTART) : run.lastRefresh();
    Instant due = Schedule.next(object, curated.refreshInterval(), last);
    boolean refresh = !now.isBefore(due) || (!sameRequest && Schedule.isAskedFor(object));
    if (run != null && sameRequest) {
      Standing found = run.outcome().join();
      // An outcome is recorded before the next check starts from it.
      if (!found.equals(Standing.of(object)) || Schedule.isAskedFor(object)) {
        return Optional.of(found);
      }
      if (!refresh && run.judges().equals(judges)) {
        queue.addAfter(key, Duration.between(now, due).plusMillis(10));
        return Optional.of(found);
      }
    }
    CompletableFuture<Standing> outcome =
        inspector.check(curated, Standing.of(object), judges, refresh);
    runs.put(key, new Run(request, judges, refresh ? now : last, outcome));
    var unused =
        outcome.whenComplete(
            (found, error) -> {
              if (refresh && found != null) {
                metrics
                    .counter(
                        "podwright.curated.checks",
                        "outcome",
                        found.passed() ? "Passed" : found.reason())
                    .increment();
              }
              queue.addAfter(key, error == null ? Duration.ZERO : Duration.ofSeconds(10));
            });
    return Optional.empty();
  }

  void forget(String key) {
    runs.remove(key);
  }
}

package dev.podwright.nodes.prepull;

import dev.podwright.api.CuratedImage;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.k8s.Meta;
import dev.podwright.policy.Policy;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/**
 * Resolves each CuratedImage in the background, so that a slow registry holds up no other image.
 */
final class DigestRefresher {
  /** After a restart of up to this length, a refresh that fell due during it is made at once. */
  private static final Duration RESTART = Duration.ofMinutes(10);

  private static final Duration PAUSE_AFTER_ERROR = Duration.ofSeconds(10);

  /**
   * The result of a finished check.
   *
   * @param lastRefresh when the tag was last looked up in its registry
   */
  record Result(DigestStatus digest, Instant lastRefresh) {}

  /** What a check answers. A change to any of it calls for a new check. */
  private record Request(String uid, long generation, String refreshAnnotation) {}

  private record Run(
      Request request,
      List<Policy> policies,
      Instant lastRefresh,
      CompletableFuture<DigestStatus> outcome) {}

  private final DigestResolver resolver;
  private final BiConsumer<String, Duration> requeue;
  private final MeterRegistry metrics;
  private final Map<String, Run> runs = new HashMap<>();

  /**
   * When a check ends, {@code requeue} gets its key and how long to wait before asking for the
   * result.
   */
  DigestRefresher(
      DigestResolver resolver, BiConsumer<String, Duration> requeue, MeterRegistry metrics) {
    this.resolver = resolver;
    this.requeue = requeue;
    this.metrics = metrics;
  }

  /** Starts a check if one is due. Empty while a check is under way. */
  Optional<Result> poll(
      String key,
      JsonNode object,
      CompiledCuratedImage curated,
      List<Policy> policies,
      Instant now) {
    var request =
        new Request(
            Meta.uid(object),
            Meta.generation(object),
            Meta.annotation(object, CuratedImage.REFRESH));
    Run run = runs.get(key);
    if (run != null && !run.outcome().isDone() && run.request().equals(request)) {
      return Optional.empty();
    }
    if (run != null && run.outcome().isCompletedExceptionally()) {
      runs.remove(key);
      run.outcome().join(); // Throws, so that the work queue logs it and retries.
    }
    boolean sameRequest = run != null && run.request().equals(request);
    Instant last = run == null ? now.minus(RESTART) : run.lastRefresh();
    boolean refresh =
        !now.isBefore(RefreshSchedule.next(object, curated.refreshInterval(), last))
            || (!sameRequest && RefreshSchedule.isAskedFor(object));
    if (run != null && sameRequest) {
      DigestStatus found = run.outcome().join();
      // The next check starts from the status, so this result must be written there first.
      boolean written =
          found.equals(DigestStatus.of(object)) && !RefreshSchedule.isAskedFor(object);
      if (!written || (!refresh && run.policies().equals(policies))) {
        return Optional.of(new Result(found, last));
      }
    }
    CompletableFuture<DigestStatus> outcome =
        resolver.check(curated, DigestStatus.of(object), policies, refresh);
    runs.put(key, new Run(request, policies, refresh ? now : last, outcome));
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
              requeue.accept(key, error == null ? Duration.ZERO : PAUSE_AFTER_ERROR);
            });
    return Optional.empty();
  }

  void forget(String key) {
    runs.remove(key);
  }
}

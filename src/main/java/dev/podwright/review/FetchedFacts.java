package dev.podwright.review;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.base.json.Json;
import dev.podwright.base.json.JsonSize;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Question;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Asks the API server, and keeps what it finds for a moment. What was not found, or failed for the
 * moment, is never kept.
 */
public final class FetchedFacts implements ClusterFacts {
  private static final Duration KEPT_FOR = Duration.ofSeconds(2);
  private static final int MAX_KEPT_VALUES = 50_000;

  /** Each may bring in 1.5 MiB. */
  private static final int MAX_IN_FLIGHT = 64;

  private final Semaphore inFlight = new Semaphore(MAX_IN_FLIGHT);

  private final Cluster cluster;
  private final AsyncCache<Question.StoredObject, Answer<JsonNode>> objects =
      Caffeine.newBuilder()
          .expireAfterWrite(KEPT_FOR)
          .maximumWeight(MAX_KEPT_VALUES)
          .weigher(
              (Question.StoredObject question, Answer<JsonNode> answer) ->
                  answer
                      .found()
                      .map(JsonSize::of)
                      .map(size -> (int) (size.values() + size.bytes() / 64))
                      .orElse(10))
          .buildAsync();

  public FetchedFacts(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public CompletableFuture<Answer<Map<String, String>>> labels(String name) {
    return object(new Question.StoredObject(Resource.NAMESPACES, "", name, ""))
        .thenApply(
            answer ->
                answer instanceof Answer.Missing
                    ? new Answer.Found<>(Map.of())
                    : answer.map(found -> Json.stringMap(found.at("/metadata/labels"))));
  }

  @Override
  public CompletableFuture<Answer<JsonNode>> object(Question.StoredObject question) {
    return objects
        .get(question, (asked, executor) -> fetch(asked))
        .thenApply(
            answer -> {
              if (answer instanceof Answer.Missing || answer.isTransientFailure()) {
                objects.synchronous().invalidate(question);
              }
              return answer;
            });
  }

  @Override
  public CompletableFuture<Answer<List<JsonNode>>> objects(Question.StoredObjects question) {
    return limited(
        () ->
            cluster
                .list(Cluster.path(question.resource(), question.namespace()), question::matches)
                .thenApply(Answer.Found::new));
  }

  /** Past the cache. */
  CompletableFuture<Answer<JsonNode>> fetch(Question.StoredObject question) {
    return limited(
        () ->
            cluster
                .get(Cluster.path(question.resource(), question.namespace(), question.name()))
                .thenApply(found -> found.map(object -> FactTrimmer.trim((ObjectNode) object)))
                .thenApply(found -> Answer.of(found).flatMap(FactTrimmer::unlessTooLarge)));
  }

  private <T> CompletableFuture<Answer<T>> limited(Supplier<CompletableFuture<Answer<T>>> request) {
    if (!inFlight.tryAcquire()) {
      return completedFuture(
          new Answer.Failed<>(
              "more than " + MAX_IN_FLIGHT + " objects are being read at once", true));
    }
    return completedFuture(request)
        .thenCompose(Supplier::get)
        .whenComplete((answer, error) -> inFlight.release())
        .exceptionally(
            error -> new Answer.Failed<>(Text.reason(error), ApiException.statusOf(error) != 403));
  }
}

package dev.podwright.review;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Question;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Asks the API server, and keeps what it finds for a moment. What was not found is never kept. */
public final class FetchedFacts implements ClusterFacts {
  private static final Duration KEPT_FOR = Duration.ofSeconds(2);
  private static final int MAX_KEPT = 200;

  private final Cluster cluster;
  private final AsyncCache<Question.StoredObject, Answer<JsonNode>> objects =
      Caffeine.newBuilder().expireAfterWrite(KEPT_FOR).maximumSize(MAX_KEPT).buildAsync();

  public FetchedFacts(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public CompletableFuture<Answer<Map<String, String>>> labels(String name) {
    return object(new Question.StoredObject(Resource.NAMESPACES, "", name, ""))
        .thenApply(
            answer ->
                answer instanceof Answer.Failed
                    ? answer.withoutValue()
                    : new Answer.Found<>(
                        answer
                            .found()
                            .map(
                                namespace ->
                                    Json.stringMap(namespace.path("metadata").path("labels")))
                            .orElse(Map.of())));
  }

  @Override
  public CompletableFuture<Answer<JsonNode>> object(Question.StoredObject question) {
    return objects
        .get(question, (asked, executor) -> fetch(asked))
        .thenApply(
            answer -> {
              if (answer.found().isEmpty()) {
                objects.synchronous().invalidate(question);
              }
              return answer;
            });
  }

  @Override
  public CompletableFuture<Answer<List<JsonNode>>> objects(Question.StoredObjects question) {
    return orFailure(
        cluster
            .list(Cluster.path(question.resource(), question.namespace()), question::matches)
            .thenApply(Answer.Found::new));
  }

  /** Past the cache. */
  CompletableFuture<Answer<JsonNode>> fetch(Question.StoredObject question) {
    return orFailure(
        cluster
            .get(Cluster.path(question.resource(), question.namespace(), question.name()))
            .thenApply(found -> Answer.of(found.map(FetchedFacts::trim))));
  }

  private static JsonNode trim(JsonNode object) {
    Edits.objectAt((ObjectNode) object, "metadata").remove("managedFields");
    return object;
  }

  private static <T> CompletableFuture<Answer<T>> orFailure(CompletableFuture<Answer<T>> answer) {
    return answer.exceptionally(error -> new Answer.Failed<>(Text.reason(error), true));
  }
}

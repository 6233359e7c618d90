package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Question;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.review.ClusterFacts;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/**
 * Looks objects up with single requests as the caller, who may have rights in one namespace only.
 */
final class CallerFacts implements ClusterFacts {
  private final Cluster cluster;
  private final Set<String> unreadable = ConcurrentHashMap.newKeySet();

  CallerFacts(Cluster cluster) {
    this.cluster = cluster;
  }

  /** A warning for each kind of object that the caller may not read. */
  List<String> unreadable() {
    return unreadable.stream().sorted().toList();
  }

  /** Without them it is not known which policies apply, so this failure is a denial. */
  @Override
  public CompletableFuture<Answer<Map<String, String>>> labels(String namespace) {
    return cluster
        .get(Cluster.path(Resource.NAMESPACES, "", namespace))
        .<Answer<Map<String, String>>>thenApply(
            found ->
                new Answer.Found<>(
                    found
                        .map(object -> Json.stringMap(object.path("metadata").path("labels")))
                        .orElse(Map.of())))
        .exceptionally(
            error ->
                ApiException.statusOf(error) == 403
                    ? new Answer.Failed<>(
                        "you may not get this Namespace. Ask for that right, or have the policies match by `namespaces` in place of `namespaceSelector`",
                        false)
                    : new Answer.Failed<>(Text.reason(error), true));
  }

  @Override
  public CompletableFuture<Answer<JsonNode>> object(Question.StoredObject question) {
    return cluster
        .get(Cluster.path(question.resource(), question.namespace(), question.name()))
        .thenApply(Answer::of)
        .exceptionally(error -> failure(question.resource(), error));
  }

  @Override
  public CompletableFuture<Answer<List<JsonNode>>> objects(Question.StoredObjects question) {
    return cluster
        .list(Cluster.path(question.resource(), question.namespace()), question::matches)
        .<Answer<List<JsonNode>>>thenApply(Answer.Found::new)
        .exceptionally(error -> failure(question.resource(), error));
  }

  private <T> Answer<T> failure(Resource resource, Throwable error) {
    if (ApiException.statusOf(error) != 403) {
      return new Answer.Failed<>(Text.reason(error), true);
    }
    unreadable.add(
        Finding.BUILT_IN
            + ": you may not read "
            + resource.plural()
            + ", so what depends on them is not checked or applied.");
    return new Answer.NotChecked<>();
  }
}

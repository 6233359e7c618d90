package dev.podwright.review;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Question;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Watch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** Answers from watches. What they lack is fetched, as it may be a moment old. */
public final class LiveFacts implements ClusterFacts {
  private final FetchedFacts fetched;
  private final Watch namespaces;
  private final Watch bundles;

  public LiveFacts(Cluster cluster) {
    this.fetched = new FetchedFacts(cluster);
    this.namespaces =
        new Watch(cluster, Resource.NAMESPACES, Meta::name)
            .keeping(FactTrimmer::trim)
            .start(key -> {});
    this.bundles =
        new Watch(
                cluster,
                Resource.SOURCE_BUNDLES,
                bundle -> key(Meta.namespace(bundle), Json.text(bundle, "spec", "digest")))
            .keeping(FactTrimmer::trimBundle)
            .start(key -> {});
  }

  public boolean isSynced() {
    return namespaces.isSynced();
  }

  @Override
  public CompletableFuture<Answer<Map<String, String>>> labels(String name) {
    return namespaces
        .get("", name)
        .map(
            namespace ->
                CompletableFuture.<Answer<Map<String, String>>>completedFuture(
                    new Answer.Found<>(Json.stringMap(namespace.path("metadata").path("labels")))))
        .orElseGet(() -> fetched.labels(name));
  }

  @Override
  public CompletableFuture<Answer<JsonNode>> object(Question.StoredObject question) {
    if (question.resource().equals(Resource.SOURCE_BUNDLES)) {
      Optional<JsonNode> watched = bundles.get(question.namespace(), question.name());
      return watched.isPresent() ? completedFuture(Answer.of(watched)) : fetched.fetch(question);
    }
    return fetched.object(question);
  }

  @Override
  public CompletableFuture<Answer<List<JsonNode>>> objects(Question.StoredObjects question) {
    String digest = question.spec().get("digest");
    if (!question.resource().equals(Resource.SOURCE_BUNDLES) || digest == null) {
      return fetched.objects(question);
    }
    List<JsonNode> watched =
        bundles.withKey(key(question.namespace(), digest)).stream()
            .filter(question::matches)
            .toList();
    return !watched.isEmpty()
        ? completedFuture(new Answer.Found<>(watched))
        : fetched.objects(question);
  }

  private static String key(String namespace, String digest) {
    return namespace + "/" + digest;
  }
}

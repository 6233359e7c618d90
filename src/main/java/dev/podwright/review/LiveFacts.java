package dev.podwright.review;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Question;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Scope;
import dev.podwright.k8s.client.Watch;
import dev.podwright.k8s.client.Watches;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Answers from watches. What they lack is fetched, as it may be a moment old. */
public final class LiveFacts implements ClusterFacts {
  private final FetchedFacts fetched;
  private final Watch<Answer<Map<String, String>>> namespaceLabels;
  private final Watch<JsonNode> bundles;
  private final Watch<JsonNode>.Index<String> bundlesByDigest;

  public LiveFacts(Cluster cluster, Watches watches) {
    this.fetched = new FetchedFacts(cluster);
    this.namespaceLabels =
        watches.of(
            Scope.all(Resource.NAMESPACES),
            namespace -> new Answer.Found<>(Json.stringMap(namespace.at("/metadata/labels"))));
    this.bundles =
        watches.of(
            Scope.all(Resource.SOURCE_BUNDLES),
            bundle -> FactTrimmer.trimBundle((ObjectNode) bundle.deepCopy()));
    this.bundlesByDigest =
        bundles.indexBy(bundle -> key(Meta.namespace(bundle), Json.text(bundle, "spec", "digest")));
    namespaceLabels.start();
    bundles.start();
  }

  public boolean isSynced() {
    return namespaceLabels.isSynced();
  }

  @Override
  public CompletableFuture<Answer<Map<String, String>>> labels(String name) {
    return namespaceLabels
        .get("", name)
        .map(CompletableFuture::completedFuture)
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
        bundlesByDigest.get(key(question.namespace(), digest)).stream()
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

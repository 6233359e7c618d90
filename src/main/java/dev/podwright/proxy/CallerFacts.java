package dev.podwright.proxy;

import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Question;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.review.ClusterFacts;
import dev.podwright.review.FetchedFacts;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Looks objects up with single requests as the caller, who may have rights in one namespace only.
 */
final class CallerFacts implements ClusterFacts {
  private final Cluster.Transport transport;
  private final Set<String> unreadable = ConcurrentHashMap.newKeySet();

  CallerFacts(Cluster.Transport transport) {
    this.transport = transport;
  }

  /** A warning for each kind of object that the caller may not read. */
  List<String> unreadable() {
    return unreadable.stream().sorted().toList();
  }

  /** Without them it is not known which policies apply, so this failure is a denial. */
  @Override
  public CompletableFuture<Answer<Map<String, String>>> labels(String namespace) {
    return read(
        facts -> facts.labels(namespace),
        () ->
            new Answer.Failed<>(
                "you may not get this Namespace. Ask for that right, or have the policies match by `namespaces` in place of `namespaceSelector`",
                false));
  }

  @Override
  public CompletableFuture<Answer<JsonNode>> object(Question.StoredObject question) {
    return read(facts -> facts.object(question), () -> notChecked(question.resource()));
  }

  @Override
  public CompletableFuture<Answer<List<JsonNode>>> objects(Question.StoredObjects question) {
    return read(facts -> facts.objects(question), () -> notChecked(question.resource()));
  }

  /** Objects are trimmed and bounded as they are for the webhook. */
  private <T> CompletableFuture<Answer<T>> read(
      Function<ClusterFacts, CompletableFuture<Answer<T>>> question,
      Supplier<Answer<T>> ifForbidden) {
    var forbidden = new AtomicBoolean();
    var cluster =
        new Cluster(
            (method, path, type, body) ->
                transport
                    .send(method, path, type, body)
                    .whenComplete(
                        (reply, error) ->
                            forbidden.set(
                                reply != null
                                    ? reply.status() == 403
                                    : ApiException.statusOf(error) == 403)));
    return question
        .apply(new FetchedFacts(cluster))
        .thenApply(answer -> forbidden.get() ? ifForbidden.get() : answer);
  }

  private <T> Answer<T> notChecked(Resource resource) {
    unreadable.add(
        Finding.BUILT_IN
            + ": you may not read "
            + resource.plural()
            + ", so what depends on them is not checked or applied.");
    return new Answer.NotChecked<>();
  }
}

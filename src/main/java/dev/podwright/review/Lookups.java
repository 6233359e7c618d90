package dev.podwright.review;

import dev.podwright.engine.Answer;
import dev.podwright.engine.Facts;
import dev.podwright.engine.PullAccess;
import dev.podwright.engine.Question;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.lookup.RegistryClient;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Answers the engine's questions from whichever sources there are. */
public final class Lookups {
  /** Contacts nothing. */
  public static final Lookups OFFLINE = new Lookups(ClusterFacts.NONE, ImageFacts.NONE);

  private static final String API_SERVER = "the API server";

  /** A registry that hangs must leave time to ask its fallbacks. */
  private static final int PROBES_IN_LIMIT = 3;

  private final ClusterFacts cluster;
  private final ImageFacts images;

  public Lookups(ClusterFacts cluster, ImageFacts images) {
    this.cluster = cluster;
    this.images = images;
  }

  /** Asks registries, with the pods' own pull secrets if it can read them. */
  public Lookups(ClusterFacts cluster, RegistryClient registry, Optional<PullSecrets> pullSecrets) {
    this(cluster, new RegistryFacts(registry, pullSecrets));
  }

  ClusterFacts cluster() {
    return cluster;
  }

  /** Completes when {@code facts} has an answer, which after {@code limit} is a failure. */
  CompletableFuture<Void> answer(Question<?> question, Facts facts, Duration limit) {
    return question.accept(
        new Question.Visitor<CompletableFuture<Void>>() {
          @Override
          public CompletableFuture<Void> namespaceLabels(Question.NamespaceLabels asked) {
            return record(asked, cluster.labels(asked.namespace()), () -> API_SERVER, facts, limit);
          }

          @Override
          public CompletableFuture<Void> object(Question.StoredObject asked) {
            return record(asked, cluster.object(asked), () -> API_SERVER, facts, limit);
          }

          @Override
          public CompletableFuture<Void> objects(Question.StoredObjects asked) {
            return record(asked, cluster.objects(asked), () -> API_SERVER, facts, limit);
          }

          @Override
          public CompletableFuture<Void> digest(Question.Digest asked) {
            return record(
                asked, images.digest(asked), sourceOf(asked.image(), asked.access()), facts, limit);
          }

          @Override
          public CompletableFuture<Void> entrypoint(Question.Entrypoint asked) {
            return record(
                asked,
                images.entrypoint(asked),
                sourceOf(asked.image(), asked.access()),
                facts,
                limit);
          }

          @Override
          public CompletableFuture<Void> available(Question.Available asked) {
            return record(
                asked,
                images.available(asked),
                sourceOf(asked.image(), asked.access()),
                facts,
                limit.dividedBy(PROBES_IN_LIMIT));
          }

          @Override
          public CompletableFuture<Void> signatures(Question.Signatures asked) {
            return record(
                asked,
                images.signatures(asked),
                sourceOf(asked.at(), asked.access()),
                facts,
                limit);
          }

          @Override
          public CompletableFuture<Void> endOfLife(Question.EndOfLife asked) {
            return record(
                asked,
                images.endOfLife(asked),
                sourceOf(asked.image(), asked.access()),
                facts,
                limit);
          }
        });
  }

  private Supplier<String> sourceOf(ImageReference image, PullAccess access) {
    return () ->
        images.awaitsPullSecrets(access)
            ? API_SERVER + ", when asked for the pull secrets,"
            : image.registry();
  }

  /** {@code source} names what the answer is waiting for when the time is up. */
  private static <T> CompletableFuture<Void> record(
      Question<T> question,
      CompletableFuture<Answer<T>> answer,
      Supplier<String> source,
      Facts facts,
      Duration limit) {
    return answer
        .thenApply(Optional::of)
        .completeOnTimeout(Optional.empty(), limit.toNanos(), TimeUnit.NANOSECONDS)
        .thenApply(
            result ->
                result.orElseGet(
                    () -> new Answer.Failed<>(source.get() + " did not answer in time", true)))
        .thenAccept(result -> facts.add(question, result));
  }
}

package dev.podwright.review;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.engine.Answer;
import dev.podwright.engine.Facts;
import dev.podwright.engine.ImageCommands;
import dev.podwright.engine.PullAccess;
import dev.podwright.engine.Question;
import dev.podwright.image.ImageReference;
import dev.podwright.kube.PullSecrets;
import dev.podwright.registry.RegistryClient;
import dev.podwright.registry.credentials.Credential;
import dev.podwright.registry.credentials.Keyring;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Answers the engine's questions from whichever sources there are. */
public final class Lookups {
  /** Contacts nothing. */
  public static final Lookups OFFLINE =
      new Lookups(ClusterFacts.NONE, Optional.empty(), Optional.empty());

  private static final String API_SERVER = "the API server";

  private final ClusterFacts cluster;
  private final Optional<RegistryClient> registry;
  private final Optional<PullSecrets> pullSecrets;

  private final Function<ImageReference, Answer<ImageCommands>> withoutRegistry;

  public Lookups(
      ClusterFacts cluster, Optional<RegistryClient> registry, Optional<PullSecrets> pullSecrets) {
    this(cluster, registry, pullSecrets, image -> new Answer.NotChecked<>());
  }

  /** One whose registry is {@code images}, which is asked by canonical name. */
  public static Lookups canned(
      ClusterFacts cluster, Function<ImageReference, Answer<ImageCommands>> images) {
    return new Lookups(cluster, Optional.empty(), Optional.empty(), images);
  }

  private Lookups(
      ClusterFacts cluster,
      Optional<RegistryClient> registry,
      Optional<PullSecrets> pullSecrets,
      Function<ImageReference, Answer<ImageCommands>> withoutRegistry) {
    this.withoutRegistry = withoutRegistry;
    this.cluster = cluster;
    this.registry = registry;
    this.pullSecrets = pullSecrets;
  }

  /** Completes when {@code facts} has an answer, which after {@code limit} is a failure. */
  CompletableFuture<Void> answer(Question<?> question, Facts facts, Duration limit) {
    return question.accept(
        new Question.Visitor<CompletableFuture<Void>>() {
          @Override
          public CompletableFuture<Void> namespaceLabels(Question.NamespaceLabels asked) {
            return record(asked, cluster.labels(asked.namespace()), API_SERVER, facts, limit);
          }

          @Override
          public CompletableFuture<Void> object(Question.StoredObject asked) {
            return record(asked, cluster.object(asked), API_SERVER, facts, limit);
          }

          @Override
          public CompletableFuture<Void> objects(Question.StoredObjects asked) {
            return record(asked, cluster.objects(asked), API_SERVER, facts, limit);
          }

          @Override
          public CompletableFuture<Void> digest(Question.Digest asked) {
            return record(asked, digestOf(asked), asked.image().registry(), facts, limit);
          }

          @Override
          public CompletableFuture<Void> entrypoint(Question.Entrypoint asked) {
            return record(asked, commandsOf(asked), asked.image().registry(), facts, limit);
          }
        });
  }

  private CompletableFuture<Answer<String>> digestOf(Question.Digest asked) {
    return askRegistry(
        asked.image(),
        asked.access(),
        ImageCommands::digest,
        (client, credentials) -> client.digest(asked.image(), credentials));
  }

  private CompletableFuture<Answer<ImageCommands>> commandsOf(Question.Entrypoint asked) {
    return askRegistry(
        asked.image(),
        asked.access(),
        Function.identity(),
        (client, credentials) -> client.commands(asked.image(), credentials));
  }

  private static <T> CompletableFuture<Void> record(
      Question<T> question,
      CompletableFuture<Answer<T>> answer,
      String source,
      Facts facts,
      Duration limit) {
    return answer
        .copy()
        .completeOnTimeout(
            new Answer.Failed<>(source + " did not answer in time", true),
            limit.toNanos(),
            TimeUnit.NANOSECONDS)
        .thenAccept(result -> facts.add(question, result));
  }

  private <T> CompletableFuture<Answer<T>> askRegistry(
      ImageReference image,
      PullAccess access,
      Function<ImageCommands, T> part,
      BiFunction<RegistryClient, List<Credential>, CompletableFuture<Answer<T>>> ask) {
    if (registry.isEmpty()) {
      Answer<ImageCommands> known = withoutRegistry.apply(image);
      return completedFuture(
          known instanceof Answer.Found
              ? Answer.of(known.found().map(part))
              : known.withoutValue());
    }
    return pullSecrets
        .map(secrets -> secrets.read(access))
        .orElseGet(() -> completedFuture(PullSecrets.Found.NONE))
        .thenCompose(
            secrets -> {
              List<Credential> credentials =
                  Keyring.credentialsIn(secrets.dockerConfigs(), access.namespace(), image);
              return ask.apply(registry.get(), credentials)
                  .thenApply(
                      answer ->
                          answer instanceof Answer.Failed<T> failed
                                  && !failed.isTransient()
                                  && !secrets.caveat().isEmpty()
                              ? new Answer.Failed<>(
                                  failed.reason() + "; " + secrets.caveat(), false)
                              : answer);
            });
  }
}

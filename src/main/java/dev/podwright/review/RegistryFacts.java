package dev.podwright.review;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageCommands;
import dev.podwright.engine.PullAccess;
import dev.podwright.engine.Question;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Credential;
import dev.podwright.registry.Keyring;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.signature.Verification;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Asks the registries, with the pod's own pull secrets where those can be read. */
record RegistryFacts(RegistryClient registry, Optional<PullSecrets> pullSecrets)
    implements ImageFacts {
  @Override
  public CompletableFuture<Answer<String>> digest(Question.Digest question) {
    return ask(question.image(), question.access(), registry::digest);
  }

  @Override
  public CompletableFuture<Answer<ImageCommands>> entrypoint(Question.Entrypoint question) {
    return ask(question.image(), question.access(), registry::commands);
  }

  @Override
  public CompletableFuture<Answer<Boolean>> available(Question.Available question) {
    return ask(question.image(), question.access(), registry::available);
  }

  @Override
  public CompletableFuture<Answer<Verification>> signatures(Question.Signatures question) {
    return ask(
        question.at(),
        question.access(),
        (at, credentials) ->
            registry.signatures(
                at,
                credentials,
                question.trust(),
                () -> ask(question.image(), question.access(), registry::describe)));
  }

  @Override
  public CompletableFuture<Answer<Instant>> endOfLife(Question.EndOfLife question) {
    return ask(question.image(), question.access(), registry::endOfLife);
  }

  @Override
  public boolean awaitsPullSecrets(PullAccess access) {
    return pullSecrets.filter(secrets -> secrets.isReading(access)).isPresent();
  }

  private <T> CompletableFuture<Answer<T>> ask(
      ImageReference image,
      PullAccess access,
      BiFunction<ImageReference, List<Credential>, CompletableFuture<Answer<T>>> lookUp) {
    return pullSecrets
        .map(secrets -> secrets.read(access))
        .orElseGet(() -> completedFuture(PullSecrets.Found.NONE))
        .thenCompose(
            secrets ->
                lookUp
                    .apply(
                        image,
                        Keyring.credentialsIn(secrets.dockerConfigs(), access.namespace(), image))
                    .thenApply(
                        answer ->
                            answer instanceof Answer.Failed<T> failed
                                    && !failed.isTransient()
                                    && !secrets.caveat().isEmpty()
                                ? new Answer.Failed<>(
                                    failed.reason() + "; " + secrets.caveat(), false)
                                : answer));
  }
}

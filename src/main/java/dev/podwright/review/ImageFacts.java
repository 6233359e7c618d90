package dev.podwright.review;

import dev.podwright.engine.Answer;
import dev.podwright.engine.PullAccess;
import dev.podwright.engine.Question;
import java.util.concurrent.CompletableFuture;

/** Answers the engine's questions about images. Its futures never fail. */
public interface ImageFacts {

  <T> CompletableFuture<Answer<T>> ask(Question.AboutImage<T> question);

  /** Whether the pull secrets are still being read, so that no registry has been asked yet. */
  default boolean awaitsPullSecrets(PullAccess access) {
    return false;
  }
}

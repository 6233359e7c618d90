package dev.podwright.registry.lookup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.engine.Answer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Chains look-ups. The first that finds nothing gives the answer. */
final class Answers {
  private Answers() {}

  static <T, R> CompletableFuture<Answer<R>> then(
      CompletableFuture<Answer<T>> first, Function<T, CompletableFuture<Answer<R>>> next) {
    return first.thenCompose(
        answer ->
            answer instanceof Answer.Found<T> found
                ? next.apply(found.value())
                : completedFuture(answer.withoutValue()));
  }

  static <T> CompletableFuture<Answer<T>> found(T value) {
    return completedFuture(new Answer.Found<>(value));
  }
}

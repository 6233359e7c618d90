package dev.podwright.review;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageQuery;
import dev.podwright.engine.Question;
import dev.podwright.image.ImageReference;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * What the background scan may learn of images. It has no pod's pull secrets, so whatever it fails
 * to find out is not checked, and is never reported as a violation.
 *
 * @param wanted the images that a registry may be asked about
 */
record ScannedImages(ImageFacts registry, Predicate<ImageReference> wanted) implements ImageFacts {
  /** The look-up goes on, so the next scan may have its answer. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  /** Some registries say that they lack an image that the caller may not see. */
  @Override
  public <T> CompletableFuture<Answer<T>> ask(Question.AboutImage<T> question) {
    ImageReference image =
        question.query().signed().map(ImageQuery.Signed::image).orElse(question.image());
    if (question.query().equals(ImageQuery.COMMANDS) || !wanted.test(image)) {
      return completedFuture(new Answer.NotChecked<>());
    }
    return registry
        .ask(question)
        .copy()
        .completeOnTimeout(
            new Answer.NotChecked<>(), LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
        .thenApply(
            answer ->
                answer instanceof Answer.Failed
                        || (answer instanceof Answer.Missing
                            && !question.access().secrets().isEmpty())
                    ? new Answer.NotChecked<>()
                    : answer);
  }
}

package dev.podwright.webhook;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.base.text.BadInputException;
import dev.podwright.engine.Stage;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Runs ordinary reviews where they arrive, and large ones on one thread of their own, so that no
 * request holds up an event loop.
 */
final class ReviewScheduler {
  /** There is no memory or no time for a request now. The API server tries it again. */
  static final class BusyException extends RuntimeException {
    BusyException() {
      super("Too many reviews are in progress. Try again.", null, false, false);
    }
  }

  private final Admission admission;
  private final ExecutorService largeReviews =
      Executors.newSingleThreadExecutor(
          task -> {
            var thread = new Thread(task, "large-reviews");
            thread.setDaemon(true);
            return thread;
          });

  ReviewScheduler(Admission admission) {
    this.admission = admission;
  }

  /**
   * The future fails with a {@link BusyException}, or with a {@link BadInputException} for a body
   * that is no AdmissionReview.
   *
   * @param limit for waiting and for look-ups together
   */
  CompletableFuture<byte[]> answer(
      Stage stage, byte[] body, MemoryBudget.Share share, Duration limit, Executor eventLoop) {
    long deadlineNanos = System.nanoTime() + limit.toNanos();
    int length = body.length;
    boolean isLong = length > MemoryBudget.LARGE_BODY_BYTES;
    return completedFuture(body)
        .thenApplyAsync(
            bytes -> {
              timeUntil(deadlineNanos, isLong);
              return AdmissionRequest.decode(bytes);
            },
            isLong ? largeReviews : Runnable::run)
        .thenCompose(
            request -> {
              boolean isLarge = isLong || request.isLarge();
              requireRoom(share.resize(length, request.values(), isLarge));
              Executor resume = isLarge ? largeReviews : eventLoop;
              return completedFuture(request)
                  .thenComposeAsync(
                      same ->
                          admission.answer(
                              stage, same, timeUntil(deadlineNanos, isLarge && !isLong), resume),
                      isLarge && !isLong ? largeReviews : Runnable::run);
            })
        .thenApply(
            answer -> {
              requireRoom(share.resize(answer.length, 0, false));
              return answer;
            });
  }

  private static Duration timeUntil(long deadlineNanos, boolean hasQueued) {
    long left = deadlineNanos - System.nanoTime();
    requireRoom(left > 0 || !hasQueued);
    return Duration.ofNanos(left);
  }

  private static void requireRoom(boolean hasRoom) {
    if (!hasRoom) {
      throw new BusyException();
    }
  }

  void close() {
    largeReviews.shutdown();
  }
}

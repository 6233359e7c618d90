package dev.podwright.webhook;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.policy.Policies;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The policies in force, and when this replica last saw them change. Loading them for the first
 * time is no change.
 */
final class PolicyChanges {
  /** As long as a request can take from one webhook to the next. */
  private static final Duration RECENT = Duration.ofSeconds(10);

  private static final Duration POLL = Duration.ofMillis(50);

  private final Supplier<Optional<Policies>> source;
  private final LongSupplier nanoTime;
  private volatile @Nullable Policies seen;
  private volatile OptionalLong changedAtNanos = OptionalLong.empty();

  PolicyChanges(Supplier<Optional<Policies>> source, LongSupplier nanoTime) {
    this.source = source;
    this.nanoTime = nanoTime;
  }

  /** Empty while they are not loaded. Call it often, since it is how a change is noticed. */
  Optional<Policies> current() {
    Optional<Policies> now = source.get();
    return now.isEmpty() || now.get().equals(seen) ? now : noteChange();
  }

  private synchronized Optional<Policies> noteChange() {
    Optional<Policies> now = source.get();
    if (now.isPresent() && !now.get().equals(seen)) {
      if (seen != null) {
        changedAtNanos = OptionalLong.of(nanoTime.getAsLong());
      }
      seen = now.get();
    }
    return now;
  }

  /** Whether they changed in the last 10 s, or do within {@code wait}. */
  CompletableFuture<Boolean> changedRecentlyOrWithin(Duration wait, Executor resume) {
    return changedBy(System.nanoTime() + wait.toNanos(), resume);
  }

  private CompletableFuture<Boolean> changedBy(long deadlineNanos, Executor resume) {
    current();
    boolean changed =
        changedAtNanos.stream().anyMatch(at -> nanoTime.getAsLong() - at < RECENT.toNanos());
    if (changed || System.nanoTime() - deadlineNanos >= 0) {
      return completedFuture(changed);
    }
    return completedFuture(deadlineNanos)
        .thenComposeAsync(
            deadline -> changedBy(deadline, resume),
            CompletableFuture.delayedExecutor(POLL.toMillis(), TimeUnit.MILLISECONDS, resume));
  }
}

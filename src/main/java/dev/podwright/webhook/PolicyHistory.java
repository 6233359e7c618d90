package dev.podwright.webhook;

import dev.podwright.policy.Policies;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The policies in force, and the versions that this replica has had of late. */
final class PolicyHistory {
  /** As long as a request can take from one webhook to the next. */
  private static final Duration RECENT = Duration.ofSeconds(10);

  /** Each may cost a review. */
  private static final int MAX_RETIRED = 16;

  private record Retired(Policies policies, long atNanos) {}

  private final Supplier<Optional<Policies>> source;
  private final LongSupplier nanoTime;
  private volatile @Nullable Policies current;
  private List<Retired> retired = List.of();

  PolicyHistory(Supplier<Optional<Policies>> source, LongSupplier nanoTime) {
    this.source = source;
    this.nanoTime = nanoTime;
  }

  /** Empty while they are not loaded. Call it often, since it is how a change is noticed. */
  Optional<Policies> current() {
    Optional<Policies> now = source.get();
    return now.isEmpty() || now.get().equals(current) ? now : advance();
  }

  private synchronized Optional<Policies> advance() {
    Optional<Policies> now = source.get();
    Policies before = current;
    if (now.isPresent() && !now.get().equals(before)) {
      current = now.get();
      if (before != null) {
        retired =
            Stream.concat(Stream.of(new Retired(before, nanoTime.getAsLong())), stillRecent())
                .limit(MAX_RETIRED)
                .toList();
      }
    }
    return now;
  }

  /** Newest first, beginning with the one in force. */
  synchronized List<Policies> recent() {
    return Stream.concat(current().stream(), stillRecent().map(Retired::policies)).toList();
  }

  private Stream<Retired> stillRecent() {
    long now = nanoTime.getAsLong();
    return retired.stream().filter(version -> now - version.atNanos() < RECENT.toNanos());
  }
}

package dev.podwright.registry.lookup;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.registry.LookupException;
import dev.podwright.registry.LookupException.Kind;
import dev.podwright.registry.Repository;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pauses requests to a failing registry, for twice as long after each failure. Each credential has
 * its own pause, as it has its own rate limit, and an error in one repository pauses only that
 * repository.
 */
final class BackOff {
  private static final Duration FIRST = Duration.ofSeconds(1);
  private static final Duration LONGEST = Duration.ofSeconds(60);

  private record Pause(long untilNanos, Duration length, LookupException cause) {}

  private final Ticker ticker;
  private final ConcurrentMap<Repository, Pause> pauses;

  BackOff(Ticker ticker) {
    this.ticker = ticker;
    this.pauses =
        Caffeine.newBuilder()
            .ticker(ticker)
            .maximumWeight(2 << 20)
            .weigher((Repository key, Pause pause) -> key.bytes())
            .expireAfterWrite(LONGEST.multipliedBy(5))
            .<Repository, Pause>build()
            .asMap();
  }

  /** Makes the request, or during a pause fails at once with the last error. */
  <T> Future<T> guard(Repository repository, Supplier<Future<T>> request) {
    var wholeRegistry = new Repository(repository.registry(), "", repository.credential());
    List<Repository> scopes = List.of(wholeRegistry, repository);
    for (Repository scope : scopes) {
      Pause pause = pauses.get(scope);
      if (pause != null && isRunning(pause)) {
        return Future.failedFuture(pause.cause());
      }
    }
    return Future.succeededFuture()
        .compose(start -> request.get())
        .andThen(
            result -> {
              if (result.succeeded()) {
                for (Repository scope : scopes) {
                  pauses.computeIfPresent(scope, (key, last) -> isRunning(last) ? last : null);
                }
                return;
              }
              LookupException error = LookupException.of(result.cause());
              if (error.kind() == Kind.OVERLOADED || error.kind() == Kind.TRANSIENT) {
                Repository scope = error.kind() == Kind.OVERLOADED ? wholeRegistry : repository;
                pauses.compute(scope, (key, last) -> next(last, error));
              }
            });
  }

  private Pause next(@Nullable Pause last, LookupException error) {
    if (last != null && isRunning(last)) {
      return last; // Concurrent requests that fail together count once.
    }
    if (last == null && error.kind() == Kind.TRANSIENT) {
      return new Pause(ticker.read(), Duration.ZERO, error); // A first error is retried at once.
    }
    Duration wanted =
        Collections.max(
            List.of(
                FIRST, error.retryAfter(), last == null ? FIRST : last.length().multipliedBy(2)));
    Duration length = Collections.min(List.of(wanted, LONGEST));
    return new Pause(ticker.read() + length.toNanos(), length, error);
  }

  private boolean isRunning(Pause pause) {
    return pause.untilNanos() - ticker.read() > 0;
  }
}

package dev.podwright.registry.lookup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.Ticker;
import com.github.benmanes.caffeine.cache.Weigher;
import dev.podwright.engine.Answer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Caches answers, and lets concurrent look-ups of one key share a request. While a registry is down
 * or slow, its last good answer is served.
 */
final class AnswerCache<K, V> {
  /** For what may change at any moment. Such an answer is not served during an outage. */
  static final Duration BRIEFLY = Duration.ofSeconds(10);

  private static final Duration FAILED_TTL = Duration.ofSeconds(2);
  private static final Duration LAST_GOOD_TTL = Duration.ofHours(1);
  private static final Duration WAIT_FOR_REFRESH = Duration.ofSeconds(1);

  /** It holds some ten thousand ordinary answers. */
  private static final int MAX_BYTES = 12 << 20;

  private final AsyncCache<K, Answer<V>> fresh;
  private final Cache<K, Answer<V>> lastGood;
  private final BiFunction<K, V, Duration> foundTtl;

  /** {@code keyBytes} and {@code valueBytes} say how much memory an entry takes. */
  AnswerCache(
      Ticker ticker,
      BiFunction<K, V, Duration> foundTtl,
      ToIntFunction<K> keyBytes,
      ToIntFunction<V> valueBytes) {
    Weigher<K, Answer<V>> bytes =
        (key, answer) ->
            keyBytes.applyAsInt(key)
                + (answer instanceof Answer.Found<V> found
                    ? valueBytes.applyAsInt(found.value())
                    : 2 * answer.toString().length());
    this.foundTtl = foundTtl;
    this.fresh =
        bounded(ticker, bytes)
            .expireAfter(
                Expiry.writing(
                    (K key, Answer<V> answer) ->
                        answer instanceof Answer.Found<V> found
                            ? foundTtl.apply(key, found.value())
                            : answer instanceof Answer.Missing ? BRIEFLY : FAILED_TTL))
            .buildAsync();
    this.lastGood = bounded(ticker, bytes).expireAfterWrite(LAST_GOOD_TTL).build();
  }

  private static <K, V> Caffeine<K, V> bounded(Ticker ticker, Weigher<K, V> bytes) {
    return Caffeine.newBuilder()
        .ticker(ticker)
        .executor(Runnable::run)
        .maximumWeight(MAX_BYTES)
        .weigher(bytes);
  }

  CompletableFuture<Answer<V>> get(K key, Supplier<CompletableFuture<Answer<V>>> lookUp) {
    var started = new CompletableFuture<Answer<V>>();
    CompletableFuture<Answer<V>> answer = fresh.get(key, (unused, executor) -> started);
    if (answer == started) {
      // Outside the cache's lock, since a look-up may use the cache itself.
      var unused =
          completedFuture(key)
              .thenCompose(same -> lookUp.get())
              .whenComplete(
                  (result, error) -> {
                    if (error != null) {
                      started.completeExceptionally(error);
                    } else {
                      store(key, result);
                      started.complete(result);
                    }
                  });
    }
    Answer<V> fallback = lastGood.getIfPresent(key);
    if (fallback == null) {
      return answer.copy();
    }
    return answer
        .thenApply(result -> result.isTransientFailure() ? fallback : result)
        .completeOnTimeout(fallback, WAIT_FOR_REFRESH.toMillis(), TimeUnit.MILLISECONDS);
  }

  void put(K key, V value) {
    store(key, new Answer.Found<>(value));
  }

  private void store(K key, Answer<V> answer) {
    fresh.put(key, completedFuture(answer));
    if (answer instanceof Answer.Found<V> found
        && foundTtl.apply(key, found.value()).compareTo(BRIEFLY) > 0) {
      lastGood.put(key, answer);
    } else if (!answer.isTransientFailure()) {
      lastGood.invalidate(key);
    }
  }
}

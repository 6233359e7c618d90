package dev.podwright.proxy;

import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Divides something scarce among callers. On a shared proxy, a caller may hold no more than it
 * leaves free: half when it is alone, so that there is room for the next. It is used from one event
 * loop.
 */
final class Shares {
  private final boolean shared;
  private final String what;
  private final Map<String, Long> held = new HashMap<>();
  private long free;

  /** {@code what} is a plural, for the refusal. */
  Shares(long capacity, boolean shared, String what) {
    this.free = capacity;
    this.shared = shared;
    this.what = what;
  }

  /** Refuses with 429 when the caller has had its share. */
  void take(String caller, long amount) {
    long own = held.getOrDefault(caller, 0L);
    if (free - amount < (shared ? own + amount : 0)) {
      throw new StatusException(
          429,
          "Podwright's proxy has no room for more of your "
              + what
              + ": you have "
              + own
              + ". Close some, or try again shortly.");
    }
    free -= amount;
    held.put(caller, own + amount);
  }

  void release(String caller, long amount) {
    free += amount;
    held.computeIfPresent(caller, (name, own) -> own == amount ? null : own - amount);
  }

  /** Holds one unit until {@code work} is over. */
  Future<Void> holdDuring(String caller, Supplier<Future<Void>> work) {
    take(caller, 1);
    return Future.succeededFuture()
        .compose(taken -> work.get())
        .andThen(done -> release(caller, 1));
  }
}

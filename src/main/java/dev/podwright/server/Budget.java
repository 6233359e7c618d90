package dev.podwright.server;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * Divides something scarce, such as memory, among the requests in progress. A request for which
 * there is no room is refused with 429, which Kubernetes' clients retry.
 */
public final class Budget {
  /** A client retries after a second, and its request may then wait for a thread. */
  static final Duration TURN_KEPT_FOR = Duration.ofSeconds(5);

  private static final int MAX_TURNS = 64;

  private final long capacity;
  private final boolean limitsEachCaller;
  private final LongFunction<String> refusal;
  private final Map<String, Long> usedByCaller = new HashMap<>();
  private long used;

  /** The sizes that were refused, in order, with the time at which each loses its turn. */
  private final Map<Long, Long> turns = new LinkedHashMap<>();

  /**
   * Makes a budget of which nothing is used.
   *
   * @param limitsEachCaller whether one caller may use at most half of what the others have left
   * @param refusal makes the message of a 429 from the amount that the caller already uses
   */
  public Budget(long capacity, boolean limitsEachCaller, LongFunction<String> refusal) {
    this.capacity = capacity;
    this.limitsEachCaller = limitsEachCaller;
    this.refusal = refusal;
  }

  /** An empty share, for one request of this caller. */
  public Share share(String caller) {
    return new Share(caller);
  }

  /** What one request uses. A share that cannot grow keeps its size, and throws the 429. */
  public final class Share {
    private final String caller;
    private long size;

    private Share(String caller) {
      this.caller = caller;
    }

    public void resize(long wanted) {
      resize(wanted, 0);
    }

    /**
     * Keeps small requests from starving a large one: room is left for the request that was refused
     * first, until it is retried. A retry is recognised by its size, so ask for all of it at once.
     */
    public void resizeInTurn(long wanted, long nowNanos) {
      synchronized (Budget.this) {
        if (wanted == size) {
          return;
        }
        turns.values().removeIf(expiry -> nowNanos - expiry > 0);
        long first = turns.keySet().stream().findFirst().orElse(wanted);
        if (turns.size() < MAX_TURNS || turns.containsKey(wanted)) {
          turns.put(wanted, nowNanos + TURN_KEPT_FOR.toNanos());
        }
        resize(wanted, first == wanted ? 0 : first);
        turns.remove(wanted);
      }
    }

    public void release() {
      resize(0);
    }

    private void resize(long wanted, long leaveFree) {
      synchronized (Budget.this) {
        long growth = wanted - size;
        long own = limitsEachCaller ? usedByCaller.getOrDefault(caller, 0L) : used;
        long free = capacity - used - growth;
        if (growth > 0 && (free < leaveFree || (limitsEachCaller && free < own + growth))) {
          throw new StatusException(429, refusal.apply(own));
        }
        if (limitsEachCaller) {
          usedByCaller.compute(caller, (same, before) -> own + growth == 0 ? null : own + growth);
        }
        used += growth;
        size = wanted;
      }
    }
  }
}

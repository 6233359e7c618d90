package dev.podwright.webhook;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the heap that requests in progress take. Large ones have a pool of their own, so they
 * cannot crowd out ordinary pods.
 */
final class MemoryBudget {
  static final int LARGE_BODY_BYTES = 64 << 10;

  /** A body is held as it arrived, joined, and as strings. */
  private static final int HEAP_PER_BYTE = 3;

  /** The most that one value of a tree takes: a map with one entry. */
  private static final int HEAP_PER_VALUE = 200;

  /** Large requests wait for one thread, so this bounds their queue. */
  private static final int LEAST_FOR_LARGE = 512 << 10;

  private final AtomicLong small;
  private final AtomicLong large;

  MemoryBudget(long heapBytes) {
    this.small = new AtomicLong(heapBytes / 6);
    this.large =
        new AtomicLong(
            Math.max(heapBytes / 4, cost(WebhookServer.MAX_BODY_BYTES, ReviewReader.MAX_VALUES)));
  }

  private static long cost(long bytes, long values) {
    return HEAP_PER_BYTE * bytes + HEAP_PER_VALUE * values;
  }

  /** One request's part. */
  final class Share {
    private AtomicLong pool = small;
    private long held;

    /**
     * Holds room for a body, or an answer, in place of what was held. Returns false when there is
     * none.
     */
    synchronized boolean resize(int bytes, int values, boolean isLarge) {
      release();
      boolean inLargePool = isLarge || bytes > LARGE_BODY_BYTES;
      pool = inLargePool ? large : small;
      held = Math.max(cost(bytes, values), inLargePool ? LEAST_FOR_LARGE : 0);
      return pool.addAndGet(-held) >= 0;
    }

    synchronized void release() {
      pool.addAndGet(held);
      held = 0;
    }
  }
}

package dev.podwright.webhook;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the bytes of the requests that are under way. Large ones have room of their own, so they
 * cannot crowd out ordinary pods.
 */
final class MemoryBudget {
  private static final int LARGE = 256 << 10;

  /** A body takes about ten times its length in memory: as a tree, a copy of that and an answer. */
  private static final int HEAP_PER_BYTE = 32;

  private final AtomicLong small;
  private final AtomicLong large;

  MemoryBudget(long heapBytes) {
    this.small = new AtomicLong(heapBytes / HEAP_PER_BYTE);
    this.large = new AtomicLong(Math.max(WebhookServer.MAX_BODY_BYTES, heapBytes / HEAP_PER_BYTE));
  }

  /** One request's part. Used from one thread. */
  final class Share {
    private AtomicLong pool = small;
    private int held;

    /** Returns false when there is no room for a body of this length. */
    boolean growTo(int bytes) {
      release();
      pool = bytes > LARGE ? large : small;
      held = bytes;
      return pool.addAndGet(-bytes) >= 0;
    }

    void release() {
      pool.addAndGet(held);
      held = 0;
    }
  }
}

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
  private static final int LEAST_FOR_LARGE = 256 << 10;

  private final AtomicLong small;
  private final AtomicLong largeBodies;

  /**
   * Apart from the bodies, so that those that wait cannot keep the one whose turn it is from being
   * read.
   */
  private final AtomicLong largeTrees;

  MemoryBudget(long heapBytes) {
    this.small = new AtomicLong(heapBytes / 6);
    this.largeBodies =
        new AtomicLong(
            Math.max(heapBytes / 8, (long) HEAP_PER_BYTE * WebhookServer.MAX_BODY_BYTES));
    this.largeTrees =
        new AtomicLong(Math.max(heapBytes / 6, (long) HEAP_PER_VALUE * ReviewReader.MAX_VALUES));
  }

  /** One request's part. */
  final class Share {
    private boolean inLargePools;
    private long forBody;
    private long forTree;

    /**
     * Holds room for a body, or an answer, in place of what was held. Returns false when there is
     * none.
     */
    synchronized boolean resize(int bytes, int values, boolean isLarge) {
      release();
      inLargePools = isLarge || bytes > LARGE_BODY_BYTES;
      forBody = Math.max((long) HEAP_PER_BYTE * bytes, inLargePools ? LEAST_FOR_LARGE : 0);
      forTree = (long) HEAP_PER_VALUE * values;
      boolean bodyFits = (inLargePools ? largeBodies : small).addAndGet(-forBody) >= 0;
      boolean treeFits =
          (inLargePools ? largeTrees : small).addAndGet(-forTree) >= 0 || values == 0;
      return bodyFits && treeFits;
    }

    synchronized void release() {
      (inLargePools ? largeBodies : small).addAndGet(forBody);
      (inLargePools ? largeTrees : small).addAndGet(forTree);
      forBody = 0;
      forTree = 0;
    }
  }
}

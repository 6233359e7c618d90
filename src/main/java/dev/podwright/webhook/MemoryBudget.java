package dev.podwright.webhook;

import dev.podwright.server.Budget;

/**
 * Limits the heap that requests in progress take. Large requests have budgets of their own, so they
 * cannot crowd out ordinary pods.
 */
final class MemoryBudget {
  static final int LARGE_BODY_BYTES = 64 << 10;
  static final String BUSY = "Too many reviews are in progress. Try again.";

  /** A body is in memory as it arrived, as an array, and as strings. */
  private static final long HEAP_PER_BYTE = 3;

  /** The most that one value of a JSON tree takes: a map with one entry. */
  private static final long HEAP_PER_VALUE = 200;

  /** Large requests wait for one thread, so this bounds their queue. */
  private static final int LEAST_FOR_LARGE = 256 << 10;

  private final Budget ordinary;
  private final Budget largeBodies;

  /** Separate, so that the bodies that wait cannot keep the first of them from being parsed. */
  private final Budget largeTrees;

  MemoryBudget(long heapBytes) {
    ordinary = budget(heapBytes / 6);
    largeBodies = budget(Math.max(heapBytes / 8, HEAP_PER_BYTE * WebhookServer.MAX_BODY_BYTES));
    largeTrees = budget(Math.max(heapBytes / 6, HEAP_PER_VALUE * ReviewReader.MAX_VALUES));
  }

  private static Budget budget(long bytes) {
    return new Budget(bytes, false, used -> BUSY);
  }

  private static long forLarge(long bytes) {
    return Math.max(HEAP_PER_BYTE * bytes, LEAST_FOR_LARGE);
  }

  /** One request's memory, at each of its steps. A step for which there is no room throws a 429. */
  final class Reservation {
    private final Budget.Share small = ordinary.share("");
    private final Budget.Share body = largeBodies.share("");
    private final Budget.Share tree = largeTrees.share("");

    /** A large body takes all of its room at once, so that several do not each get only a part. */
    void forBody(int arrived, long declared) {
      if (arrived <= LARGE_BODY_BYTES) {
        small.resize(HEAP_PER_BYTE * arrived);
        return;
      }
      if (declared < 0) {
        body.resize(forLarge(arrived));
      } else {
        body.resizeInTurn(forLarge(declared), System.nanoTime());
      }
      small.release();
    }

    void forReview(int bytes, int values, boolean isLarge) {
      if (isLarge) {
        body.resizeInTurn(forLarge(bytes), System.nanoTime());
        tree.resizeInTurn(HEAP_PER_VALUE * values, System.nanoTime());
        small.release();
      } else {
        small.resize(HEAP_PER_BYTE * bytes + HEAP_PER_VALUE * values);
      }
    }

    void forAnswer(int bytes) {
      boolean isLarge = bytes > LARGE_BODY_BYTES;
      tree.release();
      body.resize(isLarge ? forLarge(bytes) : 0);
      small.resize(isLarge ? 0 : HEAP_PER_BYTE * bytes);
    }

    void release() {
      forAnswer(0);
    }
  }
}

package dev.podwright.registry;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Bounds the memory that all responses under way take together. When it is used up, the largest
 * response is given up, or of equal ones the oldest. So registries that send much and then stall
 * cannot keep an ordinary answer out.
 */
final class Downloads {
  private final long maxBytes;

  /** The bytes of each response, by the action that gives it up. The oldest comes first. */
  private final Map<Runnable, Long> bytesByResponse = new LinkedHashMap<>();

  private long total;

  Downloads(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Counts more bytes for a response, which may itself be the one that is given up. */
  void add(Runnable giveUp, long bytes) {
    Runnable largest;
    synchronized (this) {
      bytesByResponse.merge(giveUp, bytes, Long::sum);
      total += bytes;
      if (total <= maxBytes) {
        return;
      }
      largest = Collections.max(bytesByResponse.entrySet(), Map.Entry.comparingByValue()).getKey();
      remove(largest);
    }
    largest.run();
  }

  synchronized void remove(Runnable giveUp) {
    Long bytes = bytesByResponse.remove(giveUp);
    if (bytes != null) {
      total -= bytes;
    }
  }
}

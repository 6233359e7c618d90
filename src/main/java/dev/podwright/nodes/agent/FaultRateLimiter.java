package dev.podwright.nodes.agent;

import dev.podwright.k8s.reconcile.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Thins out the reports of a fault that is logged over and over: the pause between them doubles, up
 * to a limit. The last line of each pause is reported when the pause ends, so a node is never taken
 * for quiet while it faults.
 */
final class FaultRateLimiter {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);

  /** Well below the time for which the controller wants a node quiet before a pass counts. */
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  /** The repeats of one fault. {@code line} is the newest that has not been reported. */
  private record Burst(int reports, Instant quietUntil, Optional<String> line) {}

  private final Map<String, Burst> byFault = new LinkedHashMap<>();

  synchronized void add(String fault, String line, Instant now) {
    Burst burst = byFault.getOrDefault(fault, new Burst(0, now, Optional.empty()));
    byFault.put(fault, new Burst(burst.reports(), burst.quietUntil(), Optional.of(line)));
  }

  /** By fault, the lines that are to be reported now. */
  synchronized Map<String, String> takeDue(Instant now) {
    byFault
        .values()
        .removeIf(
            burst -> burst.line().isEmpty() && now.isAfter(burst.quietUntil().plus(LONGEST_PAUSE)));
    Map<String, String> due = new LinkedHashMap<>();
    byFault.replaceAll(
        (fault, burst) -> {
          if (burst.line().isEmpty() || now.isBefore(burst.quietUntil())) {
            return burst;
          }
          due.put(fault, burst.line().get());
          int reports = burst.reports() + 1;
          return new Burst(
              reports,
              now.plus(WorkQueue.backOff(reports, FIRST_PAUSE, LONGEST_PAUSE)),
              Optional.empty());
        });
    return due;
  }
}

package dev.podwright.nodehealth.agent;

import dev.podwright.reconcile.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Limits the reports of a fault that is logged over and over: the pause between them doubles, up to
 * a minute.
 */
final class FaultRateLimiter {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private record Run(int reports, Instant quietUntil) {}

  private final Map<String, Run> byFault = new HashMap<>();

  boolean isWorthReporting(String fault, Instant now) {
    byFault.values().removeIf(run -> now.isAfter(run.quietUntil().plus(LONGEST_PAUSE)));
    Run run = byFault.getOrDefault(fault, new Run(0, now));
    if (now.isBefore(run.quietUntil())) {
      return false;
    }
    byFault.put(
        fault,
        new Run(
            run.reports() + 1,
            now.plus(WorkQueue.backOff(run.reports() + 1, FIRST_PAUSE, LONGEST_PAUSE))));
    return true;
  }
}

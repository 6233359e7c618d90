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

  private record Run(int reports, Instant quietUntil, Optional<String> line) {}

  private final Map<String, Run> byFault = new LinkedHashMap<>();

  synchronized void add(String fault, String line, Instant now) {
    Run run = byFault.getOrDefault(fault, new Run(0, now, Optional.empty()));
    byFault.put(fault, new Run(run.reports(), run.quietUntil(), Optional.of(line)));
  }

  /** By fault, the lines that are to be reported now. */
  synchronized Map<String, String> takeDue(Instant now) {
    byFault
        .values()
        .removeIf(run -> run.line().isEmpty() && now.isAfter(run.quietUntil().plus(LONGEST_PAUSE)));
    Map<String, String> due = new LinkedHashMap<>();
    byFault.replaceAll(
        (fault, run) -> {
          if (run.line().isEmpty() || now.isBefore(run.quietUntil())) {
            return run;
          }
          due.put(fault, run.line().get());
          int reports = run.reports() + 1;
          return new Run(
              reports,
              now.plus(WorkQueue.backOff(reports, FIRST_PAUSE, LONGEST_PAUSE)),
              Optional.empty());
        });
    return due;
  }
}

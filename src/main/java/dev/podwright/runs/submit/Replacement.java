package dev.podwright.runs.submit;

import dev.podwright.base.text.FailureException;
import dev.podwright.console.Terminal;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.ObjectClient;
import dev.podwright.runs.follow.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** What {@code submit} does about a workload whose name is taken. */
public enum Replacement {
  NEVER,
  IF_FINISHED,
  ALWAYS;

  static final String REMEDY =
      "Give --replace, or use metadata.generateName in place of metadata.name.";

  private static final Duration LONGEST_DELETION = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(100);

  /** Fails unless the run may be replaced. */
  void require(Run earlier) {
    if (this == NEVER) {
      throw new FailureException(earlier.name() + " already exists. " + REMEDY);
    }
    if (this == IF_FINISHED && !earlier.hasEnded()) {
      throw new FailureException(
          earlier.name()
              + " has not finished, so it is not replaced. Add --force to stop it, or use another name.");
    }
  }

  /**
   * Returns when its name is free. A run's live pods go first, since the new ones may have their
   * host names.
   */
  void delete(Terminal terminal, Cluster cluster, Run earlier) {
    new ObjectClient(cluster)
        .delete(
            earlier.resource(),
            ObjectRef.of(earlier.object()),
            earlier.hasEnded() ? "Background" : "Foreground");
    terminal.say("Deleting the earlier " + earlier.name() + ".");
    Instant deadline = Instant.now().plus(LONGEST_DELETION);
    while (earlier.reread(cluster).isPresent()) {
      if (Instant.now().isAfter(deadline)) {
        throw new FailureException(
            earlier.name()
                + " is still being deleted after "
                + LONGEST_DELETION.toMinutes()
                + " minutes. See its pods and finalizers, and then run this again.");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }
}

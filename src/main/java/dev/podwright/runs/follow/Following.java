package dev.podwright.runs.follow;

import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.workload.WorkloadKinds;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Follows some runs to their ends.
 *
 * @param flags those that lead to the same cluster again, each with a space before it
 */
public record Following(Terminal terminal, Cluster cluster, WorkloadKinds kinds, String flags) {
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** The pause between looks grows by this share of the time that has passed. */
  private static final int PAUSE_DIVISOR = 50;

  /** A look at a large namespace takes long, and is followed by a pause this many times as long. */
  private static final int PAUSE_FACTOR = 4;

  /** Returns whether they all succeeded. */
  public boolean follow(List<Run> runs) {
    return follow(runs, this::sayHowToAttach);
  }

  /** {@code interrupted} gets each run that has not ended, if the program is told to stop. */
  public boolean follow(List<Run> runs, Consumer<Run> interrupted) {
    List<RunFollower> open =
        new CopyOnWriteArrayList<>(
            runs.stream().map(run -> new RunFollower(terminal, cluster, kinds, run)).toList());
    var onInterrupt =
        new Thread(() -> open.forEach(follower -> interrupted.accept(follower.run())));
    Runtime.getRuntime().addShutdownHook(onInterrupt);
    long start = System.nanoTime();
    boolean succeeded = true;
    boolean connected = true;
    while (!open.isEmpty()) {
      long began = System.nanoTime();
      try {
        for (RunFollower follower : open) {
          Optional<Boolean> result = follower.step();
          succeeded &= result.orElse(true);
          result.ifPresent(ended -> open.remove(follower));
        }
        connected = true;
      } catch (ApiException e) {
        if (Set.of(401, 403).contains(ApiException.statusOf(e))) {
          throw e;
        }
        if (connected) {
          terminal.warn("trying again, because " + Text.printable(e.words()));
        }
        connected = false;
      }
      terminal.requireOutput("the logs are no longer followed");
      if (!open.isEmpty()) {
        long now = System.nanoTime();
        long wanted = Math.max((now - start) / PAUSE_DIVISOR, (now - began) * PAUSE_FACTOR);
        LockSupport.parkNanos(
            Math.max(SHORTEST_PAUSE.toNanos(), Math.min(wanted, LONGEST_PAUSE.toNanos())));
      }
    }
    Runtime.getRuntime().removeShutdownHook(onInterrupt);
    return succeeded;
  }

  private void sayHowToAttach(Run run) {
    terminal.say(
        "%s goes on. To attach again: podwright follow %s -n %s%s"
            .formatted(run.name(), run.name(), Meta.namespace(run.object()), flags));
  }
}

package dev.podwright.app;

import dev.podwright.base.runtime.PodRuntime;
import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.reconcile.Scheduler;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts Vert.x and background threads, and stops a server on SIGTERM. */
public final class Runtimes {
  private static final Logger LOG = LoggerFactory.getLogger(Runtimes.class);

  private Runtimes() {}

  /** For a server, whose log should tell of a thread that is stuck. */
  public static Vertx serverVertx() {
    return Vertx.vertx(PodRuntime.options());
  }

  /** For a command. On a busy machine, merely loading classes would count as a stuck thread. */
  public static Vertx vertx() {
    return Vertx.vertx(PodRuntime.options().setMaxEventLoopExecuteTime(Long.MAX_VALUE));
  }

  /**
   * Runs a task on a thread of its own, now and after each pause. One failure does not end the
   * series.
   */
  static void repeat(String name, Duration pause, Runnable task) {
    Runnable attempt =
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            LOG.error("A background task failed, and will run again", e);
          }
        };
    var unused =
        Scheduler.SYSTEM
            .threads(name, 1)
            .scheduleWithFixedDelay(attempt, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** A server's last steps. */
  public interface Stop {
    void run() throws InterruptedException;
  }

  /**
   * Has SIGTERM run these steps and exit with 0, where the JVM's own status would be 143. Returns
   * the hook.
   */
  public static Thread onStop(Stop steps) {
    var hook =
        new Thread(
            () -> {
              try {
                steps.run();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              } finally {
                Runtime.getRuntime().halt(0);
              }
            });
    Runtime.getRuntime().addShutdownHook(hook);
    return hook;
  }

  /** Waits for a server to listen, and gives its port. */
  public static int awaitListening(Future<Integer> listening, String address, String flags) {
    try {
      return listening.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw new FailureException(
          "Cannot listen on %s: %s. Choose another address with %s."
              .formatted(address, Text.reason(e), flags),
          e);
    }
  }
}

package dev.podwright.k8s.reconcile;

import dev.podwright.k8s.client.ApiException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Steps that do not depend on each other, so that one which fails does not stop the rest. */
public final class Attempts {
  private @Nullable RuntimeException firstFailure;

  /** Takes one step for each item, and then throws the first failure. */
  public static <T> void forEach(List<T> items, Consumer<T> step) {
    var attempts = new Attempts();
    items.forEach(item -> attempts.run(() -> step.accept(item)));
    attempts.finish();
  }

  /**
   * Throws only when the API server cannot be reached, which every later step would wait for too.
   */
  public void run(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      if (e instanceof ApiException && ApiException.statusOf(e) == 0) {
        throw e;
      }
      if (firstFailure == null) {
        firstFailure = e;
      }
    }
  }

  /** Throws the first failure, so that the work queue tries again. */
  public void finish() {
    if (firstFailure != null) {
      throw firstFailure;
    }
  }
}

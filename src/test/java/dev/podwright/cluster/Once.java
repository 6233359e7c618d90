package dev.podwright.cluster;

import java.util.function.Supplier;

/** Starts a cluster for the first test that asks. If that fails, later tests fail at once. */
final class Once<T> {
  private final Supplier<T> start;
  private T started;
  private Throwable failure;

  Once(Supplier<T> start) {
    this.start = start;
  }

  synchronized T get() {
    if (started == null && failure == null) {
      try {
        started = start.get();
      } catch (RuntimeException | AssertionError e) {
        failure = e;
      }
    }
    if (started == null) {
      throw new AssertionError("The cluster did not start", failure);
    }
    return started;
  }
}

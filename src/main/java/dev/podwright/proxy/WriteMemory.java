package dev.podwright.proxy;

import dev.podwright.base.json.JsonSize;
import dev.podwright.server.StatusException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the trees that one write holds, and of which its review makes several copies. Writes with
 * a large tree take turns, so ordinary ones never wait for them. It is used from the write's
 * thread.
 */
final class WriteMemory implements AutoCloseable {
  /** About as many as a JobSet of 1.5 MiB has, which is all that etcd stores. */
  static final int MAX_VALUES = 100_000;

  private static final int LARGE_VALUES = 3000;
  private static final int LARGE_BYTES = 128 << 10;
  private static final int WAIT_SECONDS = 10;

  private final Semaphore turn;
  private boolean hasTurn;

  /** All writes have the same {@code turn}, with one permit. */
  WriteMemory(Semaphore turn) {
    this.turn = turn;
  }

  /** Call it before the tree is built, or at least before it is copied. */
  void reserve(String what, JsonSize size) {
    if (size.values() > MAX_VALUES || size.bytes() > ApiServerClient.MAX_ANSWER_BYTES) {
      throw new StatusException(
          413,
          "%s holds more than %s values or %s MiB, which is the limit of Podwright's proxy. Make the workload smaller."
              .formatted(what, MAX_VALUES, ApiServerClient.MAX_ANSWER_BYTES >> 20));
    }
    if (size.values() > LARGE_VALUES || size.bytes() > LARGE_BYTES) {
      reserveLarge();
    }
  }

  void reserveLarge() {
    try {
      hasTurn = hasTurn || turn.tryAcquire(WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!hasTurn) {
      throw new StatusException(
          429, "Podwright's proxy reviews one large workload at a time. Try again shortly.");
    }
  }

  @Override
  public void close() {
    if (hasTurn) {
      hasTurn = false;
      turn.release();
    }
  }
}

package dev.podwright.audit;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one JSON line for each verdict, on its own thread, so that a full pipe cannot block a
 * review.
 */
public final class AuditLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

  /** Room for a burst of some ten thousand denials. */
  static final int MAX_PENDING_BYTES = 8_000_000;

  private static final int BATCH_BYTES = 32_768;

  /**
   * Lines are written together, since waking a thread for each would cost as much as its review.
   */
  private static final Duration BATCH_DELAY = Duration.ofMillis(20);

  private final ScheduledExecutorService writer =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("audit-log", /* daemon= */ true));
  private final Queue<byte[]> pending = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean writeIsDue = new AtomicBoolean();
  private final PrintStream out;
  private final Counter dropped;
  private final AtomicLong pendingBytes = new AtomicLong();
  private final AtomicBoolean lossWasLogged = new AtomicBoolean();

  public AuditLog(PrintStream out, MeterRegistry metrics) {
    this.out = out;
    this.dropped = metrics.counter("podwright.audit.lines.dropped");
  }

  public void add(Verdict verdict) {
    byte[] line = verdict.toLogLine();
    if (pendingBytes.get() > MAX_PENDING_BYTES || writer.isShutdown()) {
      drop(1, "is not being read fast enough");
      return;
    }
    pendingBytes.addAndGet(line.length);
    pending.add(line);
    if (writeIsDue.compareAndSet(false, true)) {
      var unused = writer.schedule(this::write, BATCH_DELAY.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  private void write() {
    writeIsDue.set(false);
    var lines = new ByteArrayOutputStream();
    int count = 0;
    for (byte[] line = pending.poll(); line != null; line = pending.poll()) {
      lines.writeBytes(line);
      lines.write('\n');
      count++;
      pendingBytes.addAndGet(-line.length);
      if (lines.size() > BATCH_BYTES || pending.isEmpty()) {
        out.writeBytes(lines.toByteArray());
        // This flushes too. A PrintStream reports a closed pipe or a full disk in no other way.
        if (out.checkError()) {
          drop(count, "cannot be written");
        }
        lines.reset();
        count = 0;
      }
    }
  }

  private void drop(int count, String why) {
    dropped.increment(count);
    if (lossWasLogged.compareAndSet(false, true)) {
      // On another thread, since standard error may be the same full pipe.
      var unused =
          CompletableFuture.runAsync(
              () ->
                  LOG.error(
                      "Audit lines are being lost, because standard output {}. podwright_audit_lines_dropped_total counts them",
                      why));
    }
  }

  @Override
  public void close() {
    writer.shutdown();
    try {
      var unused = writer.awaitTermination(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

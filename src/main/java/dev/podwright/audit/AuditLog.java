package dev.podwright.audit;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Writes one JSON line for each verdict, on its own thread, so that a full pipe cannot block a
 * review.
 */
public final class AuditLog implements AutoCloseable {
  /** Room for a burst of some ten thousand denials. */
  static final int MAX_PENDING_BYTES = 8_000_000;

  private static final int BATCH_BYTES = 32_768;

  /**
   * Lines are written together, since waking a thread for each would cost as much as its review.
   */
  private static final Duration BATCH_DELAY = Duration.ofMillis(20);

  private final ScheduledExecutorService writer;
  private final Queue<byte[]> pending = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean writeIsDue = new AtomicBoolean();
  private final PrintStream out;
  private final Counter dropped;
  private final AtomicLong pendingBytes = new AtomicLong();

  public AuditLog(PrintStream out, MeterRegistry metrics) {
    this.out = out;
    this.dropped = metrics.counter("podwright.audit.lines.dropped");
    this.writer =
        Executors.newSingleThreadScheduledExecutor(
            task -> {
              var thread = new Thread(task, "audit-log");
              thread.setDaemon(true);
              return thread;
            });
  }

  public void add(Verdict verdict) {
    byte[] line = verdict.toLogLine();
    if (pendingBytes.get() > MAX_PENDING_BYTES || writer.isShutdown()) {
      dropped.increment();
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
    for (byte[] line = pending.poll(); line != null; line = pending.poll()) {
      lines.writeBytes(line);
      lines.write('\n');
      pendingBytes.addAndGet(-line.length);
      if (lines.size() > BATCH_BYTES || pending.isEmpty()) {
        out.writeBytes(lines.toByteArray());
        lines.reset();
      }
    }
    out.flush();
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

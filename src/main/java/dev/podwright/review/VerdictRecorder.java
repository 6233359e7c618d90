package dev.podwright.review;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.audit.AuditLog;
import dev.podwright.audit.EventQueue;
import dev.podwright.audit.HistoryQueue;
import dev.podwright.audit.Verdict;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.EventWriter;
import dev.podwright.k8s.reconcile.Scheduler;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.PrintStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Sends each verdict to the audit log and, where there is a cluster, to its Events and its denial
 * history.
 */
public final class VerdictRecorder {
  /** Bounds the metric's series, since those of deleted policies stay until a restart. */
  private static final int MAX_POLICY_LABELS = 1000;

  private record Series(String policy, Finding.Level level) {}

  /** A queue, and the thread that writes it to the cluster. */
  private record Writer(Consumer<Verdict> queue, Runnable drain, ScheduledExecutorService thread) {}

  private final Map<Series, Counter> counters = new ConcurrentHashMap<>();
  private final Set<String> labelled = ConcurrentHashMap.newKeySet();
  private final MeterRegistry metrics;
  private final AuditLog log;
  private final List<Writer> writers = new ArrayList<>();

  public VerdictRecorder(PrintStream out, Optional<Cluster> cluster, MeterRegistry metrics) {
    String replica = requireNonNullElse(System.getenv("HOSTNAME"), "podwright");
    this.metrics = metrics;
    count(Finding.BUILT_IN, Finding.Level.DENY).increment(0);
    this.log = new AuditLog(out, metrics);
    if (cluster.isPresent()) {
      var sender = new EventWriter(cluster.get(), EventWriter.Format.EVENTS_V1, "webhook");
      var events = new EventQueue(sender, replica, metrics);
      start("events", events::add, events::flush, events::flush);
      var history = new HistoryQueue(cluster.get(), metrics);
      start(
          "history",
          history::add,
          () -> history.flush(Instant.now()),
          () -> history.drain(Instant.now()));
    }
  }

  /** {@code flush} runs every second, and {@code drain} once at the end. */
  private void start(String name, Consumer<Verdict> queue, Runnable flush, Runnable drain) {
    var thread = Scheduler.SYSTEM.threads(name, 1);
    var unused = thread.scheduleWithFixedDelay(flush, 0, 1, TimeUnit.SECONDS);
    writers.add(new Writer(queue, drain, thread));
  }

  public void record(Verdict verdict) {
    log.add(verdict);
    if (!verdict.dryRun()) {
      Set<Counter> counted = Collections.newSetFromMap(new IdentityHashMap<>(4));
      verdict.findings().forEach(finding -> counted.add(count(finding.policy(), finding.level())));
      counted.forEach(Counter::increment);
    }
    writers.forEach(writer -> writer.queue().accept(verdict));
  }

  /** Waits up to 3 s each for the queued Events and denials to be written. */
  public void close() throws InterruptedException {
    writers.forEach(writer -> writer.thread().execute(writer.drain()));
    for (Writer writer : writers) {
      writer.thread().shutdown();
      var unused = writer.thread().awaitTermination(3, TimeUnit.SECONDS);
    }
    log.close();
  }

  private Counter count(String id, Finding.Level level) {
    // A team's own policy has its namespace in its name. Teams must not create label values.
    int slash = id.indexOf('/');
    String policy = slash == id.lastIndexOf('/') ? id : id.substring(0, slash);
    if (labelled.size() < MAX_POLICY_LABELS) {
      labelled.add(policy);
    }
    return counters.computeIfAbsent(
        new Series(labelled.contains(policy) ? policy : "other", level),
        series ->
            metrics.counter(
                "podwright.decisions",
                "policy",
                series.policy(),
                "level",
                level.name().toLowerCase(Locale.ROOT)));
  }
}

package dev.podwright.nodes.agent;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.runtime.PodRuntime;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.auth.ClusterSelection;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.ClusterWatches;
import dev.podwright.k8s.client.Event;
import dev.podwright.k8s.client.EventSink;
import dev.podwright.k8s.client.EventWriter;
import dev.podwright.k8s.reconcile.Scheduler;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.nodes.policy.KernelFault;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.store.PolicyStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports each line of one node's kernel log that any NodeHealthPolicy counts as a fault. It can
 * only create Events: the controller checks each line again, and sets the taint.
 */
public final class FaultReporter {
  private static final Logger LOG = LoggerFactory.getLogger(FaultReporter.class);

  private final EventSink events;
  private final String node;
  private final FaultRateLimiter limiter = new FaultRateLimiter();

  FaultReporter(EventSink events, String node) {
    this.events = events;
    this.node = node;
  }

  /** Follows the log until it can no longer be read. */
  public static void run(String node, Path path) throws IOException, InterruptedException {
    KernelLog log = KernelLog.open(path);
    if (!Files.exists(path)) {
      LOG.warn(
          "{} does not exist yet. If that stays so, check the chart's nodeHealth.agent.log", path);
    }
    Cluster cluster = Cluster.connect(PodRuntime.vertx(), new ClusterSelection(Optional.empty()));
    var policies =
        PolicyStore.forControllers(
                new ClusterWatches(cluster).connect(),
                new PolicyCompiler(List.of(CompiledNodeHealthPolicy.TYPE), ScriptSyntax.UNCHECKED),
                Scheduler.SYSTEM)
            .start();
    while (!policies.isSynced()) {
      TimeUnit.MILLISECONDS.sleep(50);
    }
    LOG.info("Following {} on {}", path, node);
    var reporter =
        new FaultReporter(
            new EventWriter(cluster, EventWriter.Format.CORE_V1_FROM_NODE, "node-agent"), node);
    // A read waits for the next line, and the last of a burst is reported without one.
    Future<?> reading =
        Executors.newSingleThreadExecutor().submit(() -> reporter.examineAll(log, policies));
    while (!reading.isDone()) {
      reporter.reportDue(Instant.now());
      TimeUnit.MILLISECONDS.sleep(100);
    }
    try {
      reading.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException unreadable) {
        throw unreadable;
      }
      throw new IllegalStateException(e);
    }
  }

  /** It ends only by throwing. */
  private Void examineAll(KernelLog log, PolicyStore policies) throws IOException {
    while (true) {
      for (String line : log.read()) {
        examine(
            line,
            policies.inForce(CompiledNodeHealthPolicy.TYPE, CompiledNodeHealthPolicy.class),
            Instant.now());
      }
    }
  }

  void examine(String line, List<CompiledNodeHealthPolicy> policies, Instant now) {
    String faults =
        policies.stream()
            .flatMap(policy -> policy.faultInKernelLine(line).stream())
            .map(KernelFault::name)
            .distinct()
            .collect(joining(", "));
    if (!faults.isEmpty()) {
      limiter.add(faults, line, now);
    }
  }

  void reportDue(Instant now) throws InterruptedException {
    for (Map.Entry<String, String> due : limiter.takeDue(now).entrySet()) {
      report(due.getValue(), now);
      LOG.info("Reported {}", due.getKey());
    }
  }

  /** Retries until the Event is stored. Meanwhile, the last line of each fault is kept. */
  private void report(String line, Instant now) throws InterruptedException {
    // The line is not made printable, since the controller must match what the agent matched.
    var event =
        new Event(
            NodeHealthPolicy.NAMESPACE,
            "kernel." + UUID.randomUUID(),
            new Event.Subject("v1", "Node", NodeHealthPolicy.NAMESPACE, node, ""),
            Event.Type.Warning,
            NodeHealthPolicy.KERNEL_FAULT,
            "",
            line,
            node,
            now,
            Optional.empty(),
            Map.of(),
            Map.of());
    for (int failures = 1; ; failures++) {
      try {
        events.create(event);
        return;
      } catch (ApiException e) {
        if (ApiException.statusOf(e) == 409) {
          return;
        }
        LOG.warn("Cannot report a fault, and will try again: {}", Text.reason(e));
        TimeUnit.MILLISECONDS.sleep(
            WorkQueue.backOff(failures, Duration.ofSeconds(1), Duration.ofMinutes(1)).toMillis());
      }
    }
  }
}

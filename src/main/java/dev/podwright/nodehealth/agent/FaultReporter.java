package dev.podwright.nodehealth.agent;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.runtime.PodRuntime;
import dev.podwright.base.text.Text;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.ClusterPolicies;
import dev.podwright.kube.Event;
import dev.podwright.kube.EventSink;
import dev.podwright.kube.EventWriter;
import dev.podwright.nodehealth.HealthPolicy;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.reconcile.WorkQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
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
    Cluster cluster = Cluster.connect(PodRuntime.vertx(), Optional.empty());
    var policies =
        ClusterPolicies.ofAllKinds(
            cluster,
            new PolicyCompiler(List.of(CompiledNodeHealthPolicy.TYPE), ScriptSyntax.UNCHECKED),
            Executors.newSingleThreadExecutor());
    policies.start();
    while (!policies.isSynced()) {
      TimeUnit.MILLISECONDS.sleep(50);
    }
    LOG.info("Following {} on {}", path, node);
    var reporter =
        new FaultReporter(
            new EventWriter(cluster, EventWriter.Format.CORE_V1_FROM_NODE, "node-agent"), node);
    while (true) {
      for (String line : log.read()) {
        reporter.examine(
            line,
            HealthPolicy.usableIn(policies).stream().map(HealthPolicy::rules).toList(),
            Instant.now());
      }
    }
  }

  void examine(String line, List<CompiledNodeHealthPolicy> policies, Instant now)
      throws InterruptedException {
    List<String> faults =
        policies.stream()
            .flatMap(policy -> policy.faultInKernelLine(line).stream())
            .distinct()
            .toList();
    if (!faults.isEmpty() && limiter.isWorthReporting(faults.toString(), now)) {
      report(line, now);
      LOG.info("Reported {}", String.join(", ", faults));
    }
  }

  /** Retries until the Event is stored. Meanwhile, later lines wait in the log. */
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
            now);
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

package dev.podwright.helper;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.Watch;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import dev.podwright.policy.Policies;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.reconcile.WorkQueue;
import dev.podwright.review.Catalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reports the lines of one node's kernel log that any NodeHealthPolicy takes for a fault. It can
 * only create Events: the controller judges each line again, and sets the taint.
 */
public final class NodeAgent {
  private static final Logger LOG = LoggerFactory.getLogger(NodeAgent.class);

  private final Cluster cluster;
  private final String node;
  private final Watch policies;
  private final Repeats repeats = new Repeats();
  private final AtomicBoolean policiesChanged = new AtomicBoolean();
  private List<CompiledNodeHealthPolicy> rules = List.of();

  private NodeAgent(Cluster cluster, String node) {
    this.cluster = cluster;
    this.node = node;

    this.policies =
        new Watch(cluster, CompiledNodeHealthPolicy.TYPE.resource(), Meta::name)
            .keeping(Watch::specOnly);
  }

  /** Takes the node's name and the log's path. */
  public static void main(String[] arguments) throws InterruptedException {
    if (arguments.length != 2) {
      System.err.println("usage: NodeAgent NODE LOG");
      System.exit(2);
    }
    Path path = Path.of(arguments[1]);
    try {
      KernelLog log = KernelLog.open(path);
      if (!Files.exists(path)) {
        LOG.warn(
            "{} does not exist yet. If that stays so, check the chart's nodeHealth.agent.log",
            path);
      }
      new NodeAgent(Cluster.connect(Background.vertx(), Optional.empty()), arguments[0])
          .follow(log, path);
    } catch (IOException e) {
      LOG.error("Cannot read {}: {}. Check the chart's nodeHealth.agent.log", path, Text.reason(e));
    } catch (RuntimeException e) {
      LOG.error("The agent has failed", e);
    }
    System.exit(1);
  }

  private void follow(KernelLog log, Path path) throws IOException, InterruptedException {
    policies.start(name -> policiesChanged.set(true));
    while (!policies.isSynced()) {
      TimeUnit.MILLISECONDS.sleep(50);
    }
    LOG.info("Following {} on {}", path, node);
    while (true) {
      for (String line : log.read()) {
        List<String> faults =
            rules().stream()
                .flatMap(policy -> policy.faultInKernelLine(line).stream())
                .distinct()
                .toList();
        if (!faults.isEmpty() && repeats.isWorthReporting(faults.toString(), Instant.now())) {
          report(line);
          LOG.info("Reported {}", String.join(", ", faults));
        }
      }
    }
  }

  private List<CompiledNodeHealthPolicy> rules() {
    if (policiesChanged.getAndSet(false)) {
      var compiler = Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED);
      rules =
          Policies.of(
                  policies.all().stream()
                      .flatMap(object -> compiler.compileSaved(object).policy().stream())
                      .toList())
              .ofType(CompiledNodeHealthPolicy.class);
    }
    return rules;
  }

  /** Tries until it is stored. Meanwhile, later lines wait in the log. */
  private void report(String line) throws InterruptedException {
    ObjectNode event =
        Resource.CORE_EVENTS
            .newObject()
            .put("type", "Warning")
            .put("reason", NodeHealthPolicy.KERNEL_FAULT)
            .put("message", Text.cut(line, 1024))
            .put("lastTimestamp", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    event.putObject("metadata").put("name", "kernel." + UUID.randomUUID());
    event
        .putObject("involvedObject")
        .put("apiVersion", "v1")
        .put("kind", "Node")
        .put("name", node)
        .put("namespace", NodeHealthPolicy.NAMESPACE);
    event.putObject("source").put("component", "podwright-node-agent").put("host", node);
    for (int failures = 1; ; failures++) {
      try {
        Cluster.await(
            cluster.create(Cluster.path(Resource.CORE_EVENTS, NodeHealthPolicy.NAMESPACE), event));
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

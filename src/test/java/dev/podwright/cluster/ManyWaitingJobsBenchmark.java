package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** The controller's requests and memory with 1,000 Node objects and 1,000 waiting jobs. */
@OnControlPlane
class ManyWaitingJobsBenchmark extends OnNodePolicies {
  private static final int COUNT = 1000;
  private static final int NAMESPACES = 10;
  private static final Duration QUIET = Duration.ofSeconds(5);

  private ObjectNode job(int i) {
    return NodePolicies.suspendedJob("job-" + i, Yaml.podOf("old.test/image-" + i % 100));
  }

  @Test
  void itsWorkGrowsWithTheChanges() {

    IntStream.range(0, NAMESPACES).forEach(i -> createNamespace(namespace + "-" + i));
    nodePolicies.apply("NodeHealthPolicy", "maxTaintedNodes: 1");
    nodePolicies.apply(
        "NodeWarmup",
        "startupTaint: " + STARTING + "\ntolerations: [{operator: Exists}]\nwaitingJobs: {}");
    measure(
        "1,000 nodes join, and are released",
        () -> inParallel(COUNT, i -> Meta.name(cluster.api().create("", node(i)).ok())));
    measure(
        "1,000 jobs of 100 images wait",
        () ->
            inParallel(
                COUNT,
                i ->
                    Meta.name(
                        cluster
                            .api()
                            .create(namespace + "-" + i % NAMESPACES, queued(job(i)))
                            .ok())));
    assertThat(nodePolicies.pullPods()).hasSize(100);
    assertThat(
            measure(
                "Nothing changes for a minute",
                () -> LockSupport.parkNanos(Duration.ofMinutes(1).toNanos())))
        .isZero();
    measure("One more job waits", () -> cluster.api().create(namespace, queued(job(COUNT))).ok());
    measure("One node is relabelled", () -> cluster.kubectl("label", "node", "gpu-0", "a=b").ok());
    reportMemory();
    assertThat(
            measure(
                "The controller restarts",
                () -> install(ALL_ON, "--set=podAnnotations.restart=now")))
        .isZero();
    reportMemory();
  }

  private static ObjectNode queued(ObjectNode job) {
    Meta.setLabel(job, "kueue.x-k8s.io/queue-name", "queue");
    return job;
  }

  /** With as many labels as a GPU node has. */
  private static ObjectNode node(int i) {
    ObjectNode node =
        Yaml.object(
            "{apiVersion: v1, kind: Node, metadata: {name: gpu-%d}, spec: {taints: [{key: %s, effect: NoSchedule}]}}"
                .formatted(i, STARTING));
    IntStream.range(0, 100)
        .forEach(
            label -> Meta.setLabel(node, "feature.node.kubernetes.io/feature-" + label, "true"));
    return node;
  }

  /** Waits until the controller has stopped writing, and gives the number of its writes. */
  private long measure(String step, Runnable change) {
    Instant start = Instant.now();
    change.run();
    long writes = -1;
    for (long seen = 0; seen != writes; seen = requestsSince(start, false)) {
      writes = seen;
      LockSupport.parkNanos(QUIET.toNanos());
    }
    System.out.printf("%s: %d reads, %d writes%n", step, requestsSince(start, true), writes);
    return writes;
  }

  /** Watches, the Lease and the dry run that probes the webhook are not counted. */
  private long requestsSince(Instant start, boolean reads) {
    return cluster.auditLog(":podwright-controller\"").stream()
        .filter(call -> Json.text(call, "user", "username").endsWith(":podwright-controller"))
        .filter(call -> Instant.parse(Json.text(call, "requestReceivedTimestamp")).isAfter(start))
        .filter(call -> !Json.text(call, "requestURI").matches(".*(/leases/|watch=true|dryRun=).*"))
        .filter(call -> Set.of("get", "list").contains(Json.text(call, "verb")) == reads)
        .count();
  }

  private static void reportMemory() {
    ProcessHandle.current()
        .descendants()
        .filter(process -> process.info().commandLine().orElse("").contains(" controller "))
        .forEach(
            process ->
                System.out.print(
                    Shell.run("grep", "VmHWM", "/proc/" + process.pid() + "/status").ok()));
  }
}

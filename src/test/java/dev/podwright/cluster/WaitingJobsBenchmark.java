package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.bench.Load;
import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** From a suspended Job's resumption to its first line, with an image of 1 GiB. */
class WaitingJobsBenchmark extends OnNodePolicies {
  private static final int ROUNDS = 3;

  @Test
  void withAndWithoutAPrepull() throws IOException {

    kubectl("delete", "startuphook", policyName("h")).ok();
    String warmup =
        nodePolicies.apply(
            "NodeWarmup", "waitingJobs: {match: {podSelector: {matchLabels: {image: warm}}}}");
    Path root = Files.createTempDirectory(Path.of("target"), "rootfs");
    Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.copy(
        Path.of(Needs.program("busybox")),
        root.resolve("busybox"),
        StandardCopyOption.COPY_ATTRIBUTES);
    Map<String, List<Double>> seconds = new TreeMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (String kind : List.of("cold", "warm")) {
        String name = kind + round;
        Shell.run("dd", "if=/dev/urandom", "of=" + root.resolve("weights"), "bs=1M", "count=1024")
            .ok();
        TestCluster.testbed("push", root.toAbsolutePath().toString(), namespace + "/" + name + ":1")
            .ok();
        ObjectNode pod =
            pod(
                "containers: [{name: main, image: '%s/%s/%s:1', command: [/busybox, echo, started]}]"
                    .formatted(cluster.registry(), namespace, name));
        ObjectNode job = NodePolicies.suspendedJob(name, pod);
        job.withObject("/spec/template/metadata/labels").put("image", kind);
        send(job, "create").ok();
        if (kind.equals("warm")) {
          TestCluster.eventually(
              () ->
                  assertThat(get(warmup).at("/status/waitingJobs/images").toString())
                      .contains(name + ":1", "2/2"));
        }
        seconds.computeIfAbsent(kind, key -> new ArrayList<>()).add(resume(name));
      }
    }
    Files.delete(root.resolve("weights"));
    seconds.forEach(
        (kind, times) -> System.out.printf("%s: %.2f s %s%n", kind, Load.median(times), times));
  }

  /** By the time that the runtime gave the line. The nodes share this machine's clock. */
  private double resume(String job) {
    Instant resumed = Instant.now();
    cluster.api().patch(namespace, "job/" + job, Yaml.object("spec: {suspend: false}")).ok();
    kubectl("wait", "--for=condition=Complete", "job/" + job, "--timeout=4m").ok();
    String line = kubectl("logs", "job/" + job, "--timestamps").ok();
    return Duration.between(resumed, Instant.parse(line.split(" ", 2)[0])).toMillis() / 1000.0;
  }
}

package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.bench.Load;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a bundle adds to a pod's start, and the look-ups of a burst of pods. Run by
 * src/test/bench/run.
 */
@Installed(Testbed.OPTIONS_OFF)
class AdmissionBenchmark extends OnInstallation {
  private static final int STARTS = 7;

  @Test
  void aPodsStart() throws IOException {
    Path tree = Storage.tree();
    var random = new Random(1);
    for (int i = 0; i < 200; i++) {
      byte[] bytes = new byte[50_000];
      random.nextBytes(bytes);
      Files.write(tree.resolve("file" + i), bytes);
    }
    String digest = Storage.create(this, "ReadWriteMany").place(tree);
    kubectl("delete", "startuphook", policyName("h")).ok();
    cluster.awaitPolicies();
    double plain = secondsToStart(pod -> pod);
    double bundled =
        secondsToStart(pod -> Yaml.annotated(pod, "source-bundle", digest, "source-claim", "data"));
    System.out.printf(
        "A pod starts in %.2f s. A 10 MB bundle on a claim adds %.2f s%n", plain, bundled - plain);
  }

  /** From the request to the command's first line, by the time that containerd gives that line. */
  private double secondsToStart(UnaryOperator<ObjectNode> change) {
    List<Double> seconds = new ArrayList<>();
    for (int i = 0; i < STARTS; i++) {
      ObjectNode pod = change.apply(shellPod("echo started"));
      Instant sent = Instant.now();
      cluster.api().create(namespace, pod).text();
      kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "pod/p", "--timeout=2m").ok();
      seconds.add(
          Duration.between(
                      sent,
                      OffsetDateTime.parse(
                              kubectl("logs", "p", "-c", "main", "--timestamps")
                                  .ok()
                                  .split(" ", 2)[0])
                          .toInstant())
                  .toMillis()
              / 1000.0);
      kubectl("delete", "pod", "p").ok();
    }
    return Load.median(seconds);
  }

  @Test
  void aThousandPodsOfOneNewImage() throws IOException {
    applyPolicies(mirrorPolicy() + "  pinDigest: true");
    String image = images.push(namespace, true, Map.of());
    Path body =
        Files.writeString(
            Storage.tree().resolve("pods.yaml"), (Yaml.podOf(image) + "\n").repeat(63));
    List<Double> before = cluster.metric("podwright_registry_lookups_total");
    List<String> admitted =
        IntStream.range(0, 16)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () ->
                            kubectl(
                                    "create",
                                    "--dry-run=server",
                                    "--validate=false",
                                    "-f",
                                    body.toString(),
                                    "-o",
                                    "jsonpath={.spec.containers[0].image}{\"\\n\"}")
                                .ok(),
                        task -> new Thread(task).start()))
            .toList()
            .stream()
            .flatMap(done -> done.join().lines())
            .toList();
    assertThat(admitted).hasSize(1008).containsOnly(image + "@" + images.digest(namespace));
    System.out.println(
        "Look-ups by replica, before and after 1,008 pods of one new image: "
            + before
            + " "
            + cluster.metric("podwright_registry_lookups_total"));
  }
}

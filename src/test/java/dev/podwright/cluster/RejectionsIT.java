package dev.podwright.cluster;

import static dev.podwright.support.Yaml.hook;
import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.base.json.Json;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.node.ObjectNode;

/** They run alone, because Events are written at a limited rate. */
@Isolated
@OnControlPlane
class RejectionsIT extends InNamespace {
  @Test
  void aDryRunGetsTheSameVerdictAndLeavesNoEvent() {
    applyPolicies(mirrorPolicy());
    String refusal = send(Yaml.podOf("q.test/dry"), "create", "--dry-run=server").refused();
    assertThat(send(Yaml.podOf("q.test/real"), "create").refused())
        .isEqualTo(refusal.replace("q.test/dry", "q.test/real"));
    TestCluster.eventually(() -> assertThat(denialEvents()).isNotEmpty());
    await()
        .during(Duration.ofSeconds(2))
        .untilAsserted(
            () -> assertThat(denialEvents()).singleElement().asString().contains("q.test/real"));

    ObjectNode fine = Yaml.podOf("old.test/x:1");
    assertThat(Yaml.image(dryRun(fine)))
        .isEqualTo(Yaml.image(Json.MAPPER.readTree(send(fine, "create", "-o", "json").ok())))
        .isEqualTo(cluster.registry() + "/x:1");
  }

  @Test
  void aThousandDenialsOfGeneratedNamesMergeIntoOneSeriesForEachReplica() {
    applyPolicies(mirrorPolicy());
    ObjectNode pod = Yaml.podOf("q.test/" + "é".repeat(600));
    pod.putObject("metadata").put("generateName", "burst-");
    List<Shell.Result> bursts =
        IntStream.range(0, 10)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () -> send((pod + "\n---\n").repeat(100), "create", "--validate=false"),
                        task -> new Thread(task).start()))
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    assertThat(
            bursts.stream()
                .flatMap(result -> result.refused().lines())
                .filter(line -> line.contains("denied the request: ImagePolicy/")))
        .hasSize(1000);
    TestCluster.eventually(
        () ->
            assertThat(
                    denialEvents().stream()
                        .mapToInt(event -> event.at("/series/count").intValue(1))
                        .sum())
                .isEqualTo(1000));
    assertThat(denialEvents()).hasSizeLessThanOrEqualTo(cluster.replicas().size());
  }

  @Test
  void aControllersPodIsRefusedOnItsOwner() {
    ObjectNode job =
        Yaml.workload("Job", pod("containers: [{name: main, image: q.test/x, command: [x]}]"));
    job.withObject("/spec").put("suspend", true);
    send(job, "create").ok();
    applyPolicies(mirrorPolicy());
    kubectl("patch", "job", "p", "-p", "{\"spec\":{\"suspend\":false}}").ok();
    TestCluster.eventually(
        () ->
            assertThat(kubectl("describe", "job", "p").ok())
                .containsPattern(
                    "PolicyDenied .*Pod p- from system:serviceaccount:kube-system:job-controller was denied"));
  }

  @Test
  void everyOtherKindIsJudgedAtOnceAndStoredUntouched() {
    applyPolicies(mirrorPolicy(), hook("h", "true", ""));
    for (String kind :
        List.of(
            "Deployment",
            "StatefulSet",
            "DaemonSet",
            "ReplicaSet",
            "ReplicationController",
            "CronJob")) {
      Function<String, ObjectNode> workload =
          image -> {
            ObjectNode pod = Yaml.podOf(image);
            pod.withObject("/metadata/labels").put("app", "a");
            Yaml.spec(pod).put("restartPolicy", kind.equals("CronJob") ? "Never" : "Always");
            ObjectNode object = Yaml.workload(kind, pod);
            if (kind.equals("CronJob")) {
              object.withObject("/spec").put("schedule", "0 0 1 1 *");
            } else if (!kind.equals("ReplicationController")) {
              object.withObject("/spec/selector/matchLabels").put("app", "a");
            }
            return object;
          };
      assertThat(send(workload.apply("q.test/x"), "create").refused())
          .as(kind)
          .contains("is not from an allowed source");
      assertThat(Yaml.image(dryRun(workload.apply("old.test/x")))).as(kind).isEqualTo("old.test/x");
    }
  }

  @Test
  void warningsReachKubectl() {
    applyPolicies(mirrorPolicy() + "  mode: Warn", hook("h", "true", ""));
    Shell.Result result =
        send(
            pod("os: {name: windows}\ncontainers: [{name: main, image: q.test/x}]"),
            "create",
            "--dry-run=server",
            "-o",
            "yaml");
    assertThat(result.ok()).doesNotContain("podwright-init");
    assertThat(result.err().lines())
        .hasSize(2)
        .allMatch(line -> line.startsWith("Warning: "))
        .anyMatch(line -> line.contains("Windows pod"))
        .anyMatch(line -> line.contains("is not from an allowed source"));
  }
}

package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@OnControlPlane
@Tag(ReplicasSuite.TAG)
class DenialHistoryIT extends OnInstallation {
  private Shell.Result audit(String... flags) {
    return cluster.podwright(
        "", Stream.concat(Stream.of("audit", "--since=30d", "-o=json"), Stream.of(flags)).toList());
  }

  private long recorded(String in) {
    return cluster.api().list(in, "denialhistories", "").stream()
        .mapToLong(
            history ->
                history.at("/spec/dropped").longValue()
                    + history.findValues("count").stream().mapToLong(JsonNode::longValue).sum())
        .sum();
  }

  @Test
  void aTenantReadsItsDenialsAfterTheEventsAndTheReplicasAreGoneAndCannotChangeThem() {
    kubectl("create", "rolebinding", "ann", "--clusterrole=view", "--user=ann").ok();
    kubectl("create", "role", "all", "--verb=*", "--resource=denialhistories.podwright.dev,pods")
        .ok();
    kubectl("create", "rolebinding", "bob", "--role=all", "--user=bob").ok();
    for (int i = 0; i < 3; i++) {
      send(Yaml.podOf("q.test/x:1"), "create", "--as=bob").refused();
    }
    // What is still queued is written as the replicas stop.
    ControlPlane.shared().restart("webhook");
    assertThat(Json.MAPPER.readTree(audit("-n", namespace).ok()))
        .singleElement()
        .extracting(entry -> entry.get("count").intValue())
        .isEqualTo(3);

    kubectl("delete", "events", "--all").ok();
    JsonNode entry = Json.MAPPER.readTree(audit("-n", namespace, "--as=ann").ok()).get(0);
    assertThat(entry.toString())
        .contains(
            "\"count\":3",
            "\"user\":\"bob\"",
            "ImagePolicy/" + policyName("mirror"),
            "q.test/x:1",
            "is not from an allowed source");
    assertThat(kubectl("get", "denialhistories", "-n", "default", "--as=ann").refused())
        .contains("forbidden");
    assertThat(kubectl("delete", "denialhistory", "podwright", "--as=bob").refused())
        .contains("may change a denial history");
    assertThat(
            kubectl(
                    "patch",
                    "denialhistory",
                    "podwright",
                    "--type=merge",
                    "-p={\"spec\":{\"denials\":[]}}",
                    "--as=bob")
                .refused())
        .contains("may change a denial history");

    kubectl("delete", "namespace", namespace, "--wait=false").ok();
    TestCluster.eventually(() -> assertThat(recorded(namespace)).isZero());
  }

  @Test
  void aFloodIsCountedAndPushesOutNoOtherNamespace() {
    String quiet = namespace + "-quiet";
    createNamespace(quiet);
    double droppedBefore = cluster.metricTotal("podwright_history_dropped_total");
    inParallel(
        1000,
        i -> {
          ObjectNode pod = Yaml.podOf("q.test/x:" + i);
          pod.withObject("/metadata").put("name", "p" + i);
          return cluster.api().create(i % 250 == 100 ? quiet : namespace, pod).refused();
        });
    TestCluster.eventually(
        () -> assertThat(List.of(recorded(namespace), recorded(quiet))).containsExactly(996L, 4L));
    assertThat(cluster.api().get(quiet, "denialhistory/podwright").at("/spec/denials")).hasSize(4);
    JsonNode flooded = get("denialhistory/podwright").get("spec");
    assertThat(Json.bytes(flooded).length).isLessThan(257 << 10);
    long dropped = flooded.get("dropped").longValue();
    assertThat(dropped)
        .isPositive()
        .isEqualTo((long) (cluster.metricTotal("podwright_history_dropped_total") - droppedBefore));
    assertThat(audit("-n", namespace).err()).contains("had no room for " + dropped + " denials");
  }
}

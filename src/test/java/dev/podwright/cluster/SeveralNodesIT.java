package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What only a cluster of several nodes can show. */
class SeveralNodesIT extends OnInstallation {
  private static final List<String> NODES = List.of("node-1", "node-2");

  private static List<String> nodesOf(List<JsonNode> pods) {
    return pods.stream().map(pod -> Json.text(pod, "spec", "nodeName")).toList();
  }

  private List<String> nodesOfReplicas() {
    return nodesOf(
        cluster.api().list(TestCluster.SYSTEM, "pods", "labelSelector=" + TestCluster.WEBHOOK));
  }

  private void applyClusterWide(String kind, String spec) {
    ObjectNode policy = Yaml.object(Yaml.policy(kind, policyName("own"), spec));
    Meta.setLabel(policy, LABEL, namespace);
    send(policy, "apply").ok();
  }

  @Test
  void aDrainFailsNoRequestAndARolloutSpreadsTheReplicas() {
    try {
      assertNoRequestFailsDuring(
          () -> {
            cluster
                .kubectl(
                    "drain",
                    "node-2",
                    "--ignore-daemonsets",
                    "--delete-emptydir-data",
                    "--force",
                    "--timeout=2m")
                .ok();
            awaitSettled();
          });
      assertThat(nodesOfReplicas()).containsExactly("node-1", "node-1");
    } finally {
      cluster.kubectl("uncordon", "node-2").ok();
    }
    system("rollout", "restart", "deployment/podwright").ok();
    awaitSettled();
    assertThat(nodesOfReplicas()).containsExactlyInAnyOrderElementsOf(NODES);
  }

  @Test
  void aPrepullFollowsNodesThatJoinAndLeaveAndMovesOneNodeAtATime() {
    images.push(namespace, false, Map.of("version", namespace + 1));
    String curated = "curatedimage/" + policyName("own");
    applyClusterWide(
        "CuratedImage", "image: " + images.reference(namespace) + "\nprepull: {maxUnavailable: 1}");
    awaitNodes(curated, "2/2");
    TestCluster.testbed("join", "node-3").ok();
    try {
      awaitNodes(curated, "3/3");
      images.push(namespace, false, Map.of("version", namespace + 2));
      String digest = images.digest(namespace);
      kubectl("annotate", curated, "podwright.dev/refresh=1").ok();
      TestCluster.eventually(
          () ->
              assertThat(prepullPods())
                  .hasSize(3)
                  .allMatch(
                      pod ->
                          Yaml.image(pod).endsWith(digest)
                              && Json.text(pod, "status", "phase").equals("Running")));
      List<JsonNode> pods = prepullPods();
      for (int i = 1; i < pods.size(); i++) {
        assertThat(created(pods.get(i)))
            .as("a node's turn comes once the node before it has the image")
            .isAfterOrEqualTo(
                Json.instant(
                        pods.get(i - 1).at("/status/containerStatuses/0/state/running/startedAt"))
                    .orElseThrow());
      }
      assertThat(
              TestCluster.testbed(
                      "inside", "--node", "node-3", "ctr", "-n", "k8s.io", "images", "ls", "-q")
                  .ok())
          .as("the new node's own image store")
          .contains(digest)
          .doesNotContain(Images.path("shell"));
    } finally {
      TestCluster.testbed("leave", "node-3").ok();
    }
    awaitNodes(curated, "2/2");
  }

  private void awaitNodes(String curated, String nodes) {
    TestCluster.eventually(
        () -> assertThat(Json.text(get(curated), "status", "nodes")).isEqualTo(nodes));
  }

  private List<JsonNode> prepullPods() {
    return cluster
        .api()
        .list(
            OnCuratedImages.PREPULL,
            "pods",
            "labelSelector=podwright.dev/prepull=prepull-" + policyName("own"))
        .stream()
        .sorted(Comparator.comparing(SeveralNodesIT::created))
        .toList();
  }

  private static Instant created(JsonNode object) {
    return Json.instant(object.at("/metadata/creationTimestamp")).orElseThrow();
  }

  @Test
  void eachNodeVerifiesABundleForItself() throws IOException {
    Storage storage = Storage.create(this, "ReadWriteMany");
    String digest = storage.place(Storage.tree("name", "code\n"));
    NODES.forEach(node -> startOn(node, "good-" + node, digest));
    for (String node : NODES) {
      assertThat(Json.text(awaitPhase("good-" + node, "Succeeded"), "spec", "nodeName"))
          .isEqualTo(node);
      assertThat(kubectl("logs", "good-" + node, "-c", "main").ok()).isEqualTo("code\n");
    }

    Files.write(
        storage.file(digest),
        Files.readAllBytes(storage.file(storage.place(Storage.tree("name", "other\n")))));
    NODES.forEach(node -> startOn(node, "bad-" + node, digest));
    for (String node : NODES) {
      assertThat(
              awaitPhase("bad-" + node, "Failed")
                  .at("/status/initContainerStatuses/0/state")
                  .toString())
          .contains(digest);
    }
  }

  private void startOn(String node, String name, String digest) {
    ObjectNode pod =
        Yaml.annotated(shellPod("cat name"), "source-bundle", digest, "source-claim", "data");
    pod.withObject("/metadata").put("name", name);
    Yaml.spec(pod).putObject("nodeSelector").put("kubernetes.io/hostname", node);
    send(pod, "create").ok();
  }

  @Test
  void podsAvoidANodeThatWasTaintedForAFault() {
    applyClusterWide(
        "NodeHealthPolicy",
        "problemDetector: {eventReasons: [Fault" + namespace.substring(3) + "]}");
    cluster.awaitPolicies();
    try {
      send(
              "{apiVersion: v1, kind: Event, metadata: {generateName: fault-}, type: Warning, reason: Fault%s, involvedObject: {kind: Node, name: node-2}, message: 'NVRM: Xid (PCI:0000:01:00): 79, pid=1'}"
                  .formatted(namespace.substring(3)),
              "create",
              "--namespace=default")
          .ok();
      TestCluster.eventually(
          () -> assertThat(taintsOfSecondNode()).containsExactly("podwright.dev/unhealthy"));
      // Left to itself, the scheduler would put these on both nodes.
      ObjectNode pod = shellPod("sleep 600");
      Yaml.spec(pod)
          .setAll(
              Yaml.object(
                  "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {job-name: p}}}]"));
      ObjectNode job = Yaml.workload("Job", pod);
      job.withObject("/spec").put("parallelism", 3);
      send(job, "create").ok();
      TestCluster.eventually(
          () ->
              assertThat(nodesOf(cluster.api().list(namespace, "pods", "")))
                  .containsExactly("node-1", "node-1", "node-1"));
    } finally {
      kubectl("delete", "nodehealthpolicy", policyName("own")).ok();
      TestCluster.eventually(() -> assertThat(taintsOfSecondNode()).isEmpty());
    }
  }

  private List<String> taintsOfSecondNode() {
    return get("node/node-2").at("/spec/taints").findValuesAsString("key");
  }
}

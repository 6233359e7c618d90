package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What only a cluster of several nodes can show. */
@Order(3)
class SeveralNodesIT extends InNamespace {
  private static final List<String> NODES = List.of("node-1", "node-2");

  @Test
  void aPrepullFollowsNodesThatJoinAndLeaveAndMovesOneNodeAtATime() {
    images.push(namespace, false, Map.of("version", namespace + 1));
    var node = new SpareNode(cluster);
    String curated =
        new NodePolicies(this)
            .apply(
                "CuratedImage",
                "image: %s\nprepull: {maxUnavailable: 1, %s}"
                    .formatted(images.reference(namespace), node.tolerations));
    awaitNodes(curated, "2/2");

    try (node) {
      node.join();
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
                      "inside", "--node", node.name, "ctr", "-n", "k8s.io", "images", "ls", "-q")
                  .ok())
          .as("the new node's own image store")
          .contains(digest)
          .doesNotContain(Images.path("shell"));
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
}

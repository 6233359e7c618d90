package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** The nodes' container runtime, and what only it can show. */
class NodeRuntimeIT extends InNamespace {
  @BeforeEach
  void requireTheTestbedsNodes() {
    cluster.requireTestbed();
  }

  @ParameterizedTest
  @ValueSource(strings = {"node-1", "node-2"})
  void itIsContainerd21OrNewerAndOnAnOlderKubernetes16(String node) {
    assertThat(Json.text(get("node/" + node), "status", "nodeInfo", "containerRuntimeVersion"))
        .matches(
            cluster.minorVersion() >= 34 ? "containerd://2\\.[1-9].*" : "containerd://1\\.6\\..*");
  }

  @Test
  void aRewrittenImageVolumeIsMountedReadOnly() {
    cluster.requireKubernetes(34);
    String weights = images.push(namespace, false, Map.of("weights", "from the mirror\n"));
    applyPolicies(mirrorPolicy(), hook("h", "cat /model/weights", ""));
    ObjectNode pod = shellPod("cat /model/weights; ! touch /model/more 2>&1");
    Yaml.container(pod).putArray("volumeMounts").add(Yaml.object("{name: m, mountPath: /model}"));
    Yaml.spec(pod)
        .putArray("volumes")
        .add(
            Yaml.object(
                "{name: m, image: {reference: 'old.test%s'}}".formatted(Images.path(namespace))));

    assertThat(run(pod).get("spec").findValuesAsString("reference")).containsExactly(weights);
    assertThat(logs("main"))
        .contains("from the mirror\nfrom the mirror\n", "Read-only file system");
  }

  /** containerd logs each host that it tries in vain. */
  @Test
  void aNodeAsksOnlyTheTestbedsRegistryForAnImageThatIsMissing() {
    String host = namespace + ".test";
    send(pod("containers: [{name: main, image: '" + host + "/absent:1'}]"), "create").ok();
    TestCluster.eventually(
        () ->
            assertThat(get("pod/p").at("/status/containerStatuses").toString())
                .contains("absent:1: not found"));
    Path log =
        cluster
            .directory()
            .resolve("log/" + Json.text(get("pod/p"), "spec", "nodeName") + "/containerd");
    assertThat(log)
        .content()
        .contains(host + "/absent")
        .doesNotContain("https://" + host, "host=" + host);
  }
}

package dev.podwright.nodes.prepull;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Node;
import dev.podwright.support.Yaml;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CuratedImagesOnNodesTest {
  @ParameterizedTest
  @CsvSource({
    "node.kubernetes.io/not-ready,true",
    "node.cloudprovider.kubernetes.io/uninitialized,true",
    "node.cilium.io/agent-not-ready,true",
    "karpenter.sh/unregistered,true",
    "nvidia.com/gpu,false"
  })
  void anImageIsAwaitedUnlessOneOfThePoolsOwnTaintsKeepsItAway(String taint, boolean awaited) {
    JsonNode node = Yaml.object("spec: {taints: [{key: " + taint + ", effect: NoSchedule}]}");
    assertThat(CuratedImagesOnNodes.isMeantFor(Json.object(), Node.of(node))).isEqualTo(awaited);
  }
}

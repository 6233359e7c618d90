package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Beside a mutating webhook that is called after Podwright. It runs alone, because another test's
 * policy edits would have Podwright ask for one retry after another.
 */
@Isolated
@OnControlPlane
class OtherWebhookIT extends InNamespace {
  private volatile String patch = "[]";
  private TestWebhook other;
  private ObjectNode configuration;

  @BeforeEach
  void register() throws IOException {
    other = new TestWebhook(cluster, (path, request) -> patch);
    configuration = other.forNewPods("z-" + namespace, namespace);
    cluster.api().create("", configuration).ok();
    addSidecar("old.test/sidecar:1");
    TestCluster.eventually(
        () -> assertThat(dryRun(Yaml.podOf("old.test/x:1")).at("/spec/containers")).hasSize(2));
  }

  @AfterEach
  void unregister() {
    if (other != null) {
      cluster.api().delete("", configuration).ok();
      other.close();
    }
  }

  private void addSidecar(String image) {
    patch =
        "[{op: add, path: /spec/containers/-, value: {name: sidecar, command: [x], image: '%s'}}]"
            .formatted(image);
  }

  @Test
  void itsContainerIsRewrittenHookedAndCheckedAndNothingDoubles() {
    applyPolicies(mirrorPolicy(), hook("h", "true", ""));
    JsonNode spec = dryRun(Yaml.podOf("old.test/x:1")).get("spec");
    assertThat(spec.get("containers").findValuesAsString("image"))
        .containsExactly(cluster.registry() + "/x:1", cluster.registry() + "/sidecar:1");
    assertThat(spec.get("containers").findValues("command"))
        .extracting(command -> String.join(" ", Json.strings(command)))
        .containsExactly(
            "/podwright/bin/bash -p /podwright/start.sh main run",
            "/podwright/bin/bash -p /podwright/start.sh sidecar x");
    assertThat(spec.get("initContainers")).hasSize(1);

    addSidecar("q.test/sidecar:1");
    assertThat(send(Yaml.podOf("old.test/x:1"), "create").refused())
        .contains("spec.containers[1].image: \"q.test/sidecar:1\"");
  }

  /**
   * A fresh submission would pass, and the policies have just changed, so kubectl is first told to
   * retry. That must end, although each attempt meets the same webhook.
   */
  @Test
  void oneThatUndoesARewriteEachTimeEndsInADenialWithAnEvent() {
    // Asked again after Podwright's second call, it has the last word.
    ((ObjectNode) configuration.at("/webhooks/0")).put("reinvocationPolicy", "IfNeeded");
    cluster.api().apply("", configuration).ok();
    patch = "[{op: replace, path: /spec/containers/0/image, value: 'old.test/x:1'}]";
    applyPolicies(mirrorPolicy());

    assertThat(send(Yaml.podOf("old.test/x:1"), "create", "-v=6").refused())
        .containsSubsequence(
            "429 Too Many Requests", "403 Forbidden", "Error from server (Forbidden)")
        .contains("spec.containers[0].image: \"old.test/x:1\"");
    TestCluster.eventually(
        () -> assertThat(denialEvents()).singleElement().asString().contains("old.test/x:1"));
    assertThat(get("pods").get("items")).isEmpty();
  }
}

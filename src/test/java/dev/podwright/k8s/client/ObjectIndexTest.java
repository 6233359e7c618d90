package dev.podwright.k8s.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class ObjectIndexTest {
  private final ObjectIndex index = new ObjectIndex(pod -> Json.text(pod, "node"));

  @Test
  void reportsExactlyTheGroupsThatChange() {
    ObjectNode a = Yaml.object("{name: a, node: one}");
    ObjectNode b = Yaml.object("{name: b, node: one}");
    assertThat(index.update("b", b)).containsExactly("one");
    assertThat(index.update("a", a)).containsExactly("one");
    assertThat(index.update("a", a.deepCopy())).isEmpty();
    assertThat(index.withKey("one")).containsExactly(a, b);

    ObjectNode moved = a.deepCopy().put("node", "two");
    assertThat(index.update("a", moved)).containsExactlyInAnyOrder("one", "two");
    assertThat(index.update("b", null)).containsExactly("one");
    assertThat(index.update("b", null)).isEmpty();
    assertThat(index.withKey("one")).isEmpty();
    assertThat(index.all()).containsExactly(moved);
  }
}

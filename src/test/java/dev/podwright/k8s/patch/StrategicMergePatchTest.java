package dev.podwright.k8s.patch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class StrategicMergePatchTest {
  static Stream<PatchCase> cases() {
    return PatchCase.in("strategic.yaml");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesWhatKubectlGivesAndLeavesItsInputAlone(PatchCase given) {
    ObjectNode stored = given.stored().deepCopy();
    assertThat(StrategicMergePatch.apply(stored, given.patch())).isEqualTo(given.result());
    assertThat(stored).isEqualTo(given.stored());
  }

  @Test
  void anUnknownListIsMergedOnlyWhenThePatchOrdersIt() {
    ObjectNode stored = Yaml.object("future: [{id: a, v: 1}, {id: b}]");
    String patch = "future: [{id: a, v: 2}]";
    assertThat(StrategicMergePatch.apply(stored, Yaml.object(patch))).isEqualTo(Yaml.object(patch));
    assertThat(
            StrategicMergePatch.apply(
                stored, Yaml.object(patch + "\n$setElementOrder/future: [{id: a}, {id: b}]")))
        .isEqualTo(Yaml.object("future: [{id: a, v: 2}, {id: b}]"));
  }

  @Test
  void aListThatOnlySharesAKnownNameIsReplaced() {
    ObjectNode patch = Yaml.object("ports: [{port: 443}]");
    assertThat(StrategicMergePatch.apply(Yaml.object("ports: [{port: 80}]"), patch))
        .isEqualTo(patch);
  }

  @Test
  void aMalformedPatchIsRefused() {
    assertThatThrownBy(() -> StrategicMergePatch.apply(Json.object(), Json.array(List.of())))
        .isInstanceOf(InvalidPatchException.class)
        .hasMessageContaining("must be a map");
    assertThatThrownBy(
            () -> StrategicMergePatch.apply(Json.object(), Yaml.object("spec: {$patch: drop}")))
        .isInstanceOf(InvalidPatchException.class)
        .hasMessageContainingAll("$patch: \"drop\"", "\"delete\" or \"replace\"");
  }
}

package dev.podwright.k8s.patch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Yaml;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class MergePatchTest {
  static Stream<PatchCase> cases() {
    return PatchCase.in("merge.yaml");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesWhatKubectlGivesAndLeavesItsInputAlone(PatchCase given) {
    ObjectNode stored = given.stored().deepCopy();
    assertThat(MergePatch.apply(stored, given.patch())).isEqualTo(given.result());
    assertThat(stored).isEqualTo(given.stored());
  }

  @ParameterizedTest
  @MethodSource({"cases", "dev.podwright.k8s.patch.StrategicMergePatchTest#cases"})
  void aDerivedPatchLeadsToTheResult(PatchCase given) {
    assertThat(MergePatch.apply(given.stored(), MergePatch.between(given.stored(), given.result())))
        .isEqualTo(given.result());
  }

  @Test
  void aDerivedPatchNamesOnlyWhatChanged() {
    assertThat(
            MergePatch.between(
                Yaml.object("{same: 1, gone: 1, map: {same: 1, new: 1}}"),
                Yaml.object("{same: 1, map: {same: 1, new: 2}}")))
        .isEqualTo(Yaml.object("{gone: null, map: {new: 2}}"));
  }
}

package dev.podwright.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.engine.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WarningsTest {
  @Test
  void tooManyAreCutToWhatTheApiServerPassesOnWithTheMostUsefulFirst() {
    List<Finding> findings = new ArrayList<>();
    IntStream.range(0, 100)
        .forEach(
            i ->
                findings.add(
                    Finding.warning(Finding.Reason.CHANGE, "A/many")
                        .at("f" + i, "v")
                        .saying("would change".repeat(20))));
    findings.add(Finding.warning(Finding.Reason.NO_EFFECT, "A/quiet").saying("has no effect"));
    findings.add(Finding.warning(Finding.Reason.VIOLATION, "A/many").saying("would be denied"));
    List<String> shown = Warnings.ofFindings(findings);
    assertThat(2 * String.join("", shown).length()).isBetween(3000, 4096);
    assertThat(shown.get(0)).contains("would be denied");
    assertThat(shown.get(1)).contains("has no effect");
    assertThat(shown.get(shown.size() - 1))
        .contains((103 - shown.size()) + " more warnings", "podwright check");
    assertThat(Warnings.ofFindings(findings.subList(99, 102)))
        .containsExactlyElementsOf(
            findings.subList(99, 102).stream().map(Finding::message).toList());
  }

  @Test
  void oneThatIsTooLongIsCut() {
    assertThat(Warnings.fit(List.of("x".repeat(5000))))
        .singleElement()
        .asString()
        .hasSizeBetween(1000, Warnings.MAX_CHARS);
  }
}

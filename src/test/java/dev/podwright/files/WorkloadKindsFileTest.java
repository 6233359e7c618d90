package dev.podwright.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.text.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadKindsFileTest {
  private static final String SWEEP =
      "workloadKinds: [{apiVersion: example.com/v1, kind: Sweep, plural: sweeps, templates: ['spec.trials[].template']}]";

  @TempDir private Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("kinds.yaml"), text);
  }

  @Test
  void aDeclaredKindJoinsTheStandardOnes() throws IOException {
    var kinds = WorkloadKindsFile.load(file(SWEEP));
    assertThat(kinds.find("example.com", "Sweep")).isPresent();
    assertThat(kinds.find("batch", "Job")).isPresent();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "example.com/v1|v1|apiVersion: is not a group and a version",
        "kind: Sweep|kind: Sweep.|kind: is not a kind's name",
        "example.com/v1, kind: Sweep|batch/v1, kind: Job|kind: \"Job\" is known already",
        "sweeps|Sweeps|plural: is not a resource's name",
        "trials[]|trials[0]|templates[0]: is not a path"
      })
  void aMistakeNamesTheFileAndTheField(String right, String wrong, String words)
      throws IOException {
    Path file = file(SWEEP.replace(right, wrong));
    assertThatThrownBy(() -> WorkloadKindsFile.load(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("kinds.yaml", "workloadKinds[0]." + words);
  }
}

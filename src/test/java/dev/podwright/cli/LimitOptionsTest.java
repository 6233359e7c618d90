package dev.podwright.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.text.BadInputException;
import dev.podwright.bundles.archive.BundleLimits;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class LimitOptionsTest {
  @ParameterizedTest
  @CsvSource({
    "1, 1",
    "007, 7",
    "'5 ', 5",
    "512B, 512",
    "512 B, 512",
    "2Ki, 2048",
    "2KiB, 2048",
    "2 KiB, 2048",
    "200Mi, 209715200",
    "200 Mi, 209715200",
    "3GiB, 3221225472",
    "3221225472, 3221225472",
    "1.5Gi, 1610612736",
    "200M, 200000000"
  })
  void aSizeIsAQuantityOrIsWrittenAsPodwrightPrintsIt(String size, long bytes) {
    assertThat(limits(size).maxBytes()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "0",
        "-1",
        "4Gi",
        "3221225473",
        "1e99",
        "1.5",
        "200m",
        "200MB",
        "1gi",
        "Mi",
        "1.2.3"
      })
  void anythingElseIsRefusedWithTheFormToUse(String size) {
    assertThatThrownBy(() -> limits(size))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("--max-size", "such as 200Mi");
  }

  private static BundleLimits limits(String size) {
    return CommandLine.populateCommand(new LimitOptions(), "--max-size", size).limits();
  }
}

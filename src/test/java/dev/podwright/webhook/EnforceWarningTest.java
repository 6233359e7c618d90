package dev.podwright.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.text.Problem;
import dev.podwright.support.Yaml;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnforceWarningTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mode: Audit|{wouldDeny: 3}|mode: Enforce|by the last scan, 3 running workloads could no longer replace their pods.",
        "mode: Warn|{wouldDeny: 1, notChecked: 2}|''|1 running workload could no longer replace its pods, and 2 could not be checked.",
        "mode: Enforce|{wouldDeny: 2}|priority: 1|which did not have this edit, 2 running workloads",
        "mode: Audit|{}|mode: Enforce|no scan has judged these rules",
        "mode: Audit|{wouldDeny: 0}|priority: 1|no scan has judged these rules",
        "mode: Audit|{wouldDeny: 0, wouldChange: 9}|mode: Enforce|",
        "mode: Enforce|{wouldDeny: 0, notChecked: 9}|priority: 1|",
        "mode: Audit|{wouldDeny: 3}|mode: Warn|"
      })
  void itGoesByTheStoredCounts(String before, String status, String after, String expected) {
    String saved = Yaml.imagePolicy("p", "allow: [m.io]\n" + after);
    Optional<String> warning =
        EnforceWarning.of(
                Yaml.policies(saved).all().get(0),
                Yaml.object(saved),
                Yaml.object(
                    Yaml.imagePolicy("p", "allow: [m.io]\n" + before) + "status: " + status))
            .map(Problem::toString);
    if (expected == null) {
      assertThat(warning).isEmpty();
    } else {
      assertThat(warning).get().asString().contains(expected);
    }
  }
}

package dev.podwright.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Warn, Audit and the scan say what Enforce does. */
class SimulatorTest {
  private static final String ONLY_A = Yaml.imagePolicy("only-a", "allow: [a.io]");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
"""
ImagePolicy     | pinDigest: true | would be denied, as it cannot be pinned to a digest
StartupHook     | script: x | would be denied, as it has an entrypoint that could not be read
ImagePolicy     | rewrite: [{from: a.io, to: b.io}] | "b.io/x:1" would be denied by ImagePolicy/only-a, as it is not from an allowed source
TrainerOverride | image: 'b.io/t:1' | "b.io/t:1" would be denied by ImagePolicy/only-a
PodDefaults     | podConfig: {spec: {containers: [{name: s, image: 'b.io/s:1'}]}} | "b.io/s:1" would be denied by ImagePolicy/only-a
""")
  void warnAndAuditSayThatEnforceWouldDeny(String kind, String spec, String message) {
    for (String workload : List.of("Pod", "Job", "Deployment")) {
      ObjectNode object =
          Yaml.workload(workload, Yaml.pod("containers: [{name: node, image: 'a.io/x:1'}]"));
      Yaml.annotated(object, "trainer-image", kind.equals("TrainerOverride") ? "a.io/x:1" : "");
      Function<String, Reviews.Outcome> in =
          mode ->
              Reviews.under(ONLY_A, Yaml.policy(kind, "p", spec + "\nmode: " + mode))
                  .create(object);
      assertThat(in.apply("Enforce").denials()).isNotEmpty();
      assertThat(in.apply("Warn").denials()).isEmpty();
      assertThat(in.apply("Warn").warnings())
          .anyMatch(warning -> warning.startsWith(kind + "/p: ") && warning.contains(message))
          .noneMatch(
              warning -> warning.contains("would be pinned") || warning.contains("would run"));
      assertThat(in.apply("Audit").messages(Finding.Level.AUDIT))
          .isEqualTo(in.apply("Warn").warnings());
    }
  }

  @Test
  void aDenialThatWouldHappenAnywayIsNotBlamedOnTheWarnPolicy() {
    Reviews.Outcome outcome =
        Reviews.under(ONLY_A, Yaml.hook("h", "mode: Warn\nscript: x"))
            .create(Yaml.podOf("b.io/x:1"));
    assertThat(outcome.denials()).hasSize(1);
    assertThat(outcome.warnings()).singleElement().asString().contains("would run this hook");
  }

  @Test
  void aLiftedPolicyCausesNoLookUp() {
    Reviews reviews =
        Reviews.under(
            Yaml.imagePolicy("pin", "pinDigest: true"),
            Yaml.policy(
                "PolicyException", "e", "reason: r\npolicies: [{kind: ImagePolicy, name: pin}]"));
    assertThat(reviews.create(Yaml.podOf("a.io/x:1")).messages(Finding.Level.EXCEPTED)).hasSize(1);
    assertThat(reviews.lookedUp).isEmpty();
  }

  @Test
  void anExceptionForOtherImagesIsNotCreditedWithARewriteThatWasNotLookedUp() {
    assertThat(
            Reviews.under(
                    Yaml.imagePolicy(
                        "m", "allow: [m.io]\nrewrite: [{from: a.io, to: m.io, ifExists: true}]"),
                    Yaml.policy(
                        "PolicyException",
                        "e",
                        "reason: r\nimages: [quay.io/acme]\npolicies: [{kind: ImagePolicy, name: m}]"))
                .otherImages(new Answer.NotChecked<>())
                .review(Stage.OFFLINE, null, Yaml.podOf("a.io/x:1"))
                .findings())
        .extracting(Finding::level)
        .containsExactly(Finding.Level.NOT_CHECKED);
  }

  @Test
  void theScanCountsPodsThatAreOlderThanARewriteOrAHook() {
    ObjectNode pod = Yaml.pod("containers: [{name: main, image: 'b.io/x:1'}]");
    for (String mode : List.of("Enforce", "Audit")) {
      assertThat(
              Reviews.under(
                      Yaml.imagePolicy("m", "rewrite: [{from: b.io, to: a.io}]\nmode: " + mode))
                  .review(Stage.SCAN, null, pod)
                  .findings())
          .extracting(Finding::policy)
          .containsExactly("ImagePolicy/m");
      assertThat(
              Reviews.under(ONLY_A, Yaml.hook("h", "script: x\nmode: " + mode))
                  .review(Stage.SCAN, null, pod)
                  .findings())
          .extracting(Finding::policy)
          .containsExactlyInAnyOrder("ImagePolicy/only-a", "StartupHook/h");
    }
  }

  @Test
  void aWorkloadThatIsTooLargeToSimulateIsAdmittedAndSaysSo() {
    ObjectNode pod = Yaml.podOf("b.io/x:1");
    Yaml.container(pod)
        .set("args", Json.array(Collections.nCopies((int) Simulator.MAX_POD_VALUES, "a")));
    Reviews.Outcome outcome = Reviews.under(ONLY_A + "  mode: Audit").create(pod);
    assertThat(outcome.denials()).isEmpty();
    assertThat(outcome.messages(Finding.Level.AUDIT))
        .singleElement()
        .asString()
        .contains("ImagePolicy/only-a", "too large");
  }
}

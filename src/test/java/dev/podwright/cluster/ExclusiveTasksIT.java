package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The pages that need the cluster to themselves, on an installation with the chart's defaults. */
@Isolated
@Order(15)
@Tag(OnInstallation.TAG)
@Installed(Testbed.OPTIONS_OFF)
class ExclusiveTasksIT extends OnTaskPages {
  private static final Path README = Path.of("README.md");

  static Stream<TaskPage> pages() {
    return TaskPage.all().stream()
        .filter(page -> page.isExclusive() && !page.file().equals(README));
  }

  @BeforeEach
  void waitUntilTheLastPagesChangesAreOver() {
    cluster.requireTestbed();
    cluster.awaitReplicas();
    cluster.awaitPolicies();
  }

  @AfterEach
  void deleteThePagesPolicies() {
    if (cluster != null && cluster.isDisposable()) {
      deleteThePagesPolicies(cluster);
    }
  }

  /** The values that the pages have set stay until now, since no page minds another's. */
  @AfterAll
  static void forgetTheValues() {
    Testbed.shared().forgetValues();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pages")
  void itsCommandsPrintWhatItShows(TaskPage page) {
    assertItsCommandsPrintWhatItShows(page);
  }

  /**
   * The README's own blocks show that a Job is rewritten and hooked, and a forbidden one refused.
   */
  @Test
  void theQuickStartRunsAndItsRefusalIsRecorded() throws IOException {
    assertItsCommandsPrintWhatItShows(TaskPage.read(README));
    assertThat(kubectl("get", "podwright").ok())
        .containsPattern("imagepolicy.podwright.dev/mcr-only +Enforce +0 +True")
        .containsPattern("startuphook.podwright.dev/default +Enforce +0 +True .* Fail");
    assertThat(kubectl("logs", "job/hello").ok())
        .matches("podwright: starting Job " + namespace + "/hello-\\w+\nhello from the workload\n");

    String violation =
        "spec.template.spec.containers[0].image: \"ghcr.io/example/trainer:1.0\" is not from an allowed source. Use an image under mcr.microsoft.com";

    TestCluster.eventually(
        () ->
            assertThat(kubectl("get", "events").ok())
                .containsPattern("Warning +PolicyDenied +job/forbidden")
                .contains(
                    "Job forbidden from admin was denied by ImagePolicy/mcr-only. " + violation));
    assertThat(
            cluster.auditLog(namespace).stream()
                .filter(entry -> Json.text(entry, "objectRef", "name").equals("forbidden")))
        .singleElement()
        .satisfies(
            entry ->
                assertThat(Json.stringMap(entry.get("annotations")))
                    .containsEntry("validate.podwright.dev/decision", "denied")
                    .containsEntry("validate.podwright.dev/policies", "ImagePolicy/mcr-only"));
    assertThat(
            cluster
                .webhookLog()
                .lines()
                .filter(
                    line -> line.contains(namespace) && !line.contains("\"decision\":\"changed\""))
                .map(Json.MAPPER::readTree))
        .singleElement()
        .extracting(
            line -> Json.text(line, "decision"),
            line -> Json.text(line, "user"),
            line -> Json.text(line, "name"))
        .containsExactly("denied", "admin", "forbidden");
  }
}

package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What the README promises, with its files. */
@Isolated
class QuickStartIT extends InNamespace {
  @Test
  void aJobIsRewrittenAndHookedAndAForbiddenOneIsRefusedAndRecorded() {
    cluster.requireTestbed();
    try {
      kubectl("apply", "-f", "policies/starter").ok();
      cluster.awaitPolicies();
      assertThat(kubectl("get", "podwright").ok())
          .containsPattern("imagepolicy.podwright.dev/mcr-only +Enforce +0 +True")
          .containsPattern("startuphook.podwright.dev/default +Enforce +0 +True .* Fail");

      kubectl("apply", "-f", "policies/examples/hello-job.yaml").ok();
      kubectl("wait", "--for=condition=complete", "job/hello", "--timeout=120s").ok();
      assertThat(Yaml.image(get("job/hello")))
          .isEqualTo("mcr.microsoft.com/mirror/docker/library/busybox:1.35");
      assertThat(kubectl("logs", "job/hello").ok())
          .matches(
              "podwright: starting Job " + namespace + "/hello-\\w+\nhello from the workload\n");

      String violation =
          "spec.template.spec.containers[0].image: \"ghcr.io/example/trainer:1.0\" is not from an allowed source. Use an image under mcr.microsoft.com";
      assertThat(kubectl("apply", "-f", "policies/examples/forbidden-job.yaml").refused())
          .contains("(Forbidden)", "ImagePolicy/mcr-only: " + violation);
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
                      line ->
                          line.contains(namespace) && !line.contains("\"decision\":\"changed\""))
                  .map(Json.MAPPER::readTree))
          .singleElement()
          .extracting(
              line -> Json.text(line, "decision"),
              line -> Json.text(line, "user"),
              line -> Json.text(line, "name"))
          .containsExactly("denied", "admin", "forbidden");
    } finally {
      kubectl("delete", "-f", "policies/starter").ok();
    }
  }
}

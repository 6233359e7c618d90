package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@OnControlPlane
@Order(0)
class ScanIT extends InNamespace {
  private List<JsonNode> reports() {
    return get("reports.openreports.io").get("items").valueStream().toList();
  }

  @Test
  void aWorkloadHasOneReportHoweverManyPodsItHasAndLosesItWhenItIsMendedOrGone() {
    cluster.crds.install("openreports.io/v1alpha1", "Report");
    for (String name : List.of("a", "b")) {
      ObjectNode deployment =
          Yaml.workload(
              "Deployment",
              Yaml.pod(
                  "nodeSelector: {pool: none}\ncontainers: [{name: main, image: "
                      + name
                      + ".test/x}]"));
      deployment.withObject("/metadata").put("name", name);
      deployment
          .withObject("/spec")
          .put("replicas", 3)
          .withObject("/selector/matchLabels")
          .put("app", name);
      deployment.withObject("/spec/template/metadata/labels").put("app", name);
      send(deployment, "create").ok();
    }
    TestCluster.eventually(() -> assertThat(get("pods").get("items")).hasSize(6));
    applyPolicies(Yaml.imagePolicy("p", "allow: [m.test]"));
    TestCluster.eventually(
        () ->
            assertThat(reports())
                .extracting(
                    report ->
                        Json.text(report, "scope", "kind") + Json.text(report, "scope", "name"))
                .containsExactlyInAnyOrder("Deploymenta", "Deploymentb"));
    assertThat(reports())
        .allSatisfy(
            report ->
                assertThat(report.get("results"))
                    .singleElement()
                    .asString()
                    .contains("\"fail\"", "spec.template.spec.containers[0].image")
                    .doesNotContain(" spec.containers"));
    assertThat(get("imagepolicy/" + policyName("p")).at("/status/violations").intValue())
        .isEqualTo(2);
    String version =
        reports().stream()
            .filter(report -> report.toString().contains("b.test"))
            .findFirst()
            .orElseThrow()
            .at("/metadata/resourceVersion")
            .asString();

    applyPolicies(Yaml.imagePolicy("idle", "deny: [z.test]"));
    kubectl(
            "wait",
            "--for=jsonpath={.status.violations}=0",
            "imagepolicy/" + policyName("idle"),
            "--timeout=2m")
        .ok();
    assertThat(reports())
        .as("nothing changed, so nothing was written")
        .anyMatch(report -> report.at("/metadata/resourceVersion").asString().equals(version));
    applyPolicies(Yaml.imagePolicy("p", "allow: [a.test]"));
    TestCluster.eventually(() -> assertThat(reports()).hasSize(1));
    kubectl("delete", "deployment", "b").ok();
    TestCluster.eventually(() -> assertThat(reports()).isEmpty());
  }

  @Test
  void anExceptionStopsAtItsExpiryAndAuditWatchesIt() throws Exception {
    applyPolicies(Yaml.imagePolicy("p", "allow: [m.test]"));
    Path out = Storage.tree().resolve("out");
    Process watch =
        cluster.start(out, "./podwright", "audit", "-n", namespace, "--watch", "-o", "json");
    try {
      ObjectNode pod =
          Yaml.pod("nodeSelector: {pool: none}\ncontainers: [{name: main, image: q.test/x}]");
      String exception =
          Yaml.policy(
              "PolicyException",
              "e",
              "policies: [{kind: ImagePolicy, name: "
                  + policyName("p")
                  + "}]\nreason: migration\nexpiresAt: '%s'");
      applyPolicies(exception.formatted("2099-01-01"));
      send(pod, "create").ok();
      kubectl("delete", "pod", "p").ok();
      applyPolicies(
          exception.formatted(Instant.now().plusSeconds(4).truncatedTo(ChronoUnit.SECONDS)));
      kubectl(
              "wait",
              "--for=condition=Ready=False",
              "policyexception/" + policyName("e"),
              "--timeout=1m")
          .ok();
      assertThat(send(pod, "create").refused())
          .contains("PolicyException/" + policyName("e") + " expired at");
      TestCluster.eventually(
          () ->
              assertThat(
                      Files.readAllLines(out).stream()
                          .filter(line -> line.startsWith("{"))
                          .map(line -> Json.text(Json.objectOrEmpty(line), "decision")))
                  .containsExactly("excepted", "denied"));
    } finally {
      watch.destroy();
    }
  }
}

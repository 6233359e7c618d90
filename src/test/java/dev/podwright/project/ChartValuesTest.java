package dev.podwright.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What the chart's values grant, and which values it refuses. */
class ChartValuesTest {
  private static Shell.Result helm(String values) {
    return Shell.run(
        Needs.program("helm"),
        "template",
        "podwright",
        "charts/podwright",
        "--kube-version=1.30.0",
        "--set-json=" + values);
  }

  private static Stream<JsonNode> objects(String chart, String... kinds) {
    return new SourceFile("helm", chart)
        .objects().stream()
            .<JsonNode>map(Document::root)
            .filter(object -> List.of(kinds).contains(Json.text(object, "kind")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pullSecrets.namespaces=[]                                      | pullSecrets.namespaces is empty
          pullSecrets.namespaces=null                                    | pullSecrets.namespaces is empty
          webhook.clientCA="pem",webhook.clientNames=[]                  | webhook.clientNames is empty
          networkPolicy.enabled=true,networkPolicy.apiServer=[]          | networkPolicy.apiServer is empty
          nodeHealth.enabled=false,nodeHealth.agent.enabled=true         | Turn both on, or both off
          """)
  void valuesThatWouldAllowTooMuchOrDoNothingAreRefused(String values, String message) {
    assertThat(helm(values).refused()).contains(message);
  }

  @Test
  void secretsAreReadOnlyInTheListedNamespaces() {
    String chart = helm("pullSecrets.namespaces=[\"a\",\"b\"]").ok();

    assertThat(chart).contains("--pull-secret-namespaces=a,b\n");
    assertThat(objects(chart, "RoleBinding", "ClusterRoleBinding"))
        .filteredOn(binding -> Meta.name(binding).equals("podwright-pull-secrets"))
        .map(Meta::namespace)
        .containsExactly("a", "b");
  }

  @Test
  void valuesCarriedOverFromAnOlderChartAreRefusedWithTheFlagToUse() {
    String older = "confineAccounts=null,hooks=null,nodeWarmup=null,pullSecrets.namespaces=[]";

    assertThat(helm(older).refused())
        .contains(
            "missing or null: confineAccounts, hooks.namespaceAdmins, nodeWarmup.waitingJobs.",
            "use --reset-then-reuse-values");
  }

  @Test
  void withoutNodeHealthNoRoleCoversNodesOrTheirChecks() {
    String chart = helm("nodeHealth.enabled=false,nodeHealth.podLogNamespaces=[\"*\"]").ok();

    assertThat(chart).contains("--no-node-health");
    assertThat(objects(chart, "Role", "ClusterRole"))
        .isNotEmpty()
        .noneMatch(role -> Meta.namespace(role).equals("podwright-node-health"))
        .flatMap(role -> role.findValues("resources"))
        .flatMap(Json::strings)
        .doesNotContain("nodes", "pods/log");
  }

  @Test
  void anUninstallKeepsEveryNamespaceThatTheChartMakes() {
    assertThat(objects(helm("replicas=2").ok(), "Namespace"))
        .map(namespace -> Meta.annotation(namespace, "helm.sh/resource-policy"))
        .containsExactly("keep", "keep");
  }
}

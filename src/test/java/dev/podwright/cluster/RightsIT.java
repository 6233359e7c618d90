package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Needs;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Holds the chart's roles against the API server's audit log, once every other test has run. */
@Isolated
@Order(Integer.MAX_VALUE)
class RightsIT extends InNamespace {
  @Test
  @Tag("long")
  void eachVerbOfEachRuleWasUsed() {
    cluster.requireTestbed();
    Needs.corpus();
    assertThat(send(Yaml.annotated(Yaml.podOf("x"), "source-bundle", "absent"), "create").refused())
        .contains("is not the name of a SourceBundle");
    haveTheControllerAskForAPod();

    Map<String, Set<String>> used = new HashMap<>();
    cluster
        .auditLog("system:serviceaccount:" + TestCluster.SYSTEM)
        .forEach(
            call -> {
              String part = Json.text(call, "objectRef", "subresource");
              used.computeIfAbsent(
                      Json.text(call, "user", "username").replaceFirst(".*:", ""),
                      account -> new HashSet<>())
                  .add(
                      Json.text(call, "verb")
                          + " "
                          + Json.text(call, "objectRef", "resource")
                          + (part.isEmpty() ? "" : "/" + part));
            });
    List<JsonNode> chart =
        new SourceFile(
                "helm",
                cluster.helm("template", OnInstallation.CHART, "--set=staging.namespaces={a}").ok())
            .objects().stream().map(Document::root).toList();
    // The tests do not create every operator's kind, so those count as one resource.
    List<String> operated =
        WorkloadKinds.STANDARD.all().stream()
            .filter(kind -> !kind.isBuiltIn())
            .map(kind -> kind.resource().plural())
            .toList();
    List<String> unused = new ArrayList<>();
    int checked = 0;
    for (JsonNode binding : chart.stream().filter(object -> object.has("roleRef")).toList()) {
      String account = Json.text(binding.at("/subjects/0"), "name");
      JsonNode role =
          chart.stream()
              .filter(
                  object ->
                      Json.text(object, "kind").equals(Json.text(binding, "roleRef", "kind"))
                          && Meta.name(object).equals(Json.text(binding, "roleRef", "name")))
              .findFirst()
              .orElseThrow();
      for (JsonNode rule : role.get("rules")) {
        List<String> resources = Json.strings(rule.get("resources"));
        for (String verb : Json.strings(rule.get("verbs"))) {
          checked++;
          if ((operated.containsAll(resources) ? operated : resources)
              .stream()
                  .noneMatch(
                      resource ->
                          used.getOrDefault(account, Set.of()).contains(verb + " " + resource))) {
            unused.add(account + " " + verb + " " + resources);
          }
        }
      }
    }
    assertThat(checked).isGreaterThan(30);
    // A namespace is asked for only in the moment before its watch has it.
    assertThat(unused)
        .isSubsetOf("podwright-webhook get [namespaces]", "podwright-controller get [namespaces]");
  }

  /** It asks only for a staging pod that its watch lacks, which other tests cause by chance. */
  private void haveTheControllerAskForAPod() {
    Storage storage = Storage.create(this, "ReadWriteMany");
    storage.declare("code", Storage.pack(Storage.tree("name", "code")), "{upload: {}}");
    storage.await("code", "AwaitingUpload", "");
    kubectl(
            "patch",
            "sourcebundle/code",
            "--subresource=status",
            "--type=merge",
            "--patch={\"status\": {\"pod\": \"gone\"}}")
        .ok();
    kubectl("delete", "pods", "--all", "--wait=false").ok();
    TestCluster.eventually(
        () -> assertThat(cluster.auditLog(namespace + "/pods/gone")).isNotEmpty());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "webhook create pods",
        "webhook list secrets",
        "webhook patch nodes",
        "webhook create sourcebundles",
        "webhook patch imagepolicies",
        "controller create pods",
        "controller get secrets",
        "controller create daemonsets",
        "controller create jobs",
        "controller patch imagepolicies",
        "controller patch mutatingwebhookconfigurations/podwright"
      })
  void whatWouldTakeOverATenantOrThePoliciesIsNotGranted(String right) {
    String[] parts = right.split(" ", -1);
    assertThat(
            kubectl(
                    "auth",
                    "can-i",
                    parts[1],
                    parts[2],
                    "--as=system:serviceaccount:" + TestCluster.SYSTEM + ":podwright-" + parts[0])
                .out())
        .isEqualTo("no\n");
  }
}

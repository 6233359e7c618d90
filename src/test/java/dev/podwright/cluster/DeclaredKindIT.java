package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Operators;
import dev.podwright.support.Yaml;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

@OnControlPlane
@Installed(
    "--set-json=workloadKinds=[{\"apiVersion\": \"example.com/v1\", \"kind\": \"Sweep\", \"plural\": \"sweeps\", \"templates\": [\"spec.trials[].template\"]}]")
class DeclaredKindIT extends OnInstallation {
  @Test
  void aTeamsOwnKindIsJudgedAndItsAnnotationsReachPodsBehindAStatefulSet() {

    applyPolicies(Yaml.policy("TrainerOverride", "t", "scope: AllNodes"));
    cluster.crds.install("example.com/v1", "Sweep");
    String sweep =
        "{apiVersion: example.com/v1, kind: Sweep, metadata: {name: s, annotations: {podwright.dev/trainer-image: %s}}, spec: {trials: [{template: {spec: {containers: [{name: node, image: q.test/x, command: [x]}]}}}]}}";
    assertThat(send(sweep.formatted("q.test/y"), "create").refused())
        .contains("spec.trials[0].template.spec.containers[0].image: \"q.test/y\"");
    send(sweep.formatted("old.test/y"), "create").ok();
    ObjectNode set = Operators.owned("apps/v1", "StatefulSet", "s", get("sweep/s"));
    set.set(
        "spec",
        Yaml.object(
            "{selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: node, image: q.test/x, command: [x]}]}}}"));
    send(set, "create").ok();
    TestCluster.eventually(
        () -> assertThat(Yaml.image(get("pod/s-0"))).isEqualTo(cluster.registry() + "/y"));

    // As a Spark driver's executors are.
    ObjectNode executor = Operators.owned("v1", "Pod", "executor", get("pod/s-0"));
    executor.set("spec", set.at("/spec/template/spec"));
    assertThat(Yaml.image(dryRun(executor))).isEqualTo(cluster.registry() + "/y");
  }
}

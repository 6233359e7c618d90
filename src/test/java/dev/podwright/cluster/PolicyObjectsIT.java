package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class PolicyObjectsIT extends InNamespace {
  @Test
  @OnControlPlane
  void anInvalidPolicyIsRefusedWhenItIsSaved() {
    Map.of(
            Yaml.imagePolicy("p", "alow: [a.test]"), "unknown field \"spec.alow\"",
            Yaml.imagePolicy("p", "mode: Strict"), "Unsupported value: \"Strict\"",
            Yaml.imagePolicy("p", "exclude: {nodeSelector: {pool: a}}"),
                "an ImagePolicy takes no nodeSelector",
            Yaml.imagePolicy("p", "allow: ['https://a.test']"),
                "spec.allow[0]: \"https://a.test\" matches no image",
            hook("p", "true", "timeoutSeconds: 0"), "spec.timeoutSeconds: Invalid value: 0",
            hook("p", "echo one\nif true; then", ""), "spec.script: is not valid bash")
        .forEach(
            (policy, message) ->
                assertThat(send(confined(policy), "apply").refused()).contains(message));
    assertThat(kubectl("explain", "imagepolicy.spec.rewrite.ifExists").ok())
        .contains("Rewrite only when the registry has the resulting image.");
  }

  @Test
  @OnControlPlane
  void editsDeletionsAndNamespaceLabelsTakeEffectWithoutARestart() {
    Function<String, Integer> status =
        image -> send(Yaml.podOf(image), "create", "--dry-run=server").status();
    String selected = "\nmatch: {namespaceSelector: {matchLabels: {tier: gpu}}}";
    applyPolicies(Yaml.imagePolicy("p", "allow: [a.test]" + selected));
    assertThat(status.apply("b.test/x")).isZero();
    kubectl("label", "namespace", namespace, "tier=gpu").ok();
    TestCluster.eventually(() -> assertThat(status.apply("b.test/x")).isOne());
    applyPolicies(Yaml.imagePolicy("p", "allow: [b.test]" + selected));
    TestCluster.eventually(
        () ->
            assertThat(List.of(status.apply("a.test/x"), status.apply("b.test/x")))
                .containsExactly(1, 0));
    kubectl("delete", "imagepolicy", policyName("p")).ok();
    TestCluster.eventually(() -> assertThat(status.apply("a.test/x")).isZero());
  }

  @Test
  void aPolicyThatRefusesTheHelperImageLocksNothingOfPodwrightsOut() throws IOException {
    applyPolicies(
        Yaml.imagePolicy("p", "allow: ['" + cluster.registry() + "/podwright-test']"),
        hook("h", "echo hooked", ""));
    assertThat(Json.stringMap(get("imagepolicy/" + policyName("p")).at("/status/conditions/1")))
        .containsEntry("type", "HelperImageAllowed")
        .containsEntry("reason", "Exempt");
    String digest = Storage.create(this, "ReadWriteMany").push(Storage.tree("name", "code\n"));
    run(Yaml.annotated(shellPod("cat name"), "source-bundle", digest, "source-claim", "data"));
    assertThat(logs("main")).isEqualTo("hooked\ncode\n");
    assertThat(cluster.podwright("", List.of("doctor", "-n", namespace)).out())
        .containsPattern("ok +helper image: A node pulled .* \"podwright-system\"");
  }
}

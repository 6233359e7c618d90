package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a platform team is told as it saves a policy that says less than it seems to. */
@OnControlPlane
class SavedPolicyMistakesIT extends InNamespace {
  private Shell.Result save(String kind, String spec, String how) {
    return send(
        Yaml.policy(kind, policyName("p"), spec), (how + " --dry-run=server").split(" ", -1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"create", "apply", "apply --server-side"})
  void aListWhoseItemsAreAllCommentedOutIsRefused(String how) {
    String exception = "reason: r\npolicies: [{kind: ImagePolicy, name: a}]\n";
    assertThat(
            save("PolicyException", exception + "match:\n  namespaces:\n  # - legacy", how)
                .refused())
        .contains("spec.match.namespaces", "is empty");
    assertThat(
            save("PolicyException", exception + "match:\n  # namespaces: [legacy]", how).refused())
        .contains("spec.match", "is empty");
    assertThat(save("PolicyException", exception + "images:\n# - quay.io/acme", how).refused())
        .contains("spec.images", "is empty");
    assertThat(save("ImagePolicy", "pinDigest: true\nallow:\n# - a.test", how).refused())
        .contains("spec.allow", "is empty");
    assertThat(
            save("PodDefaults", "podConfig: {spec: {hostname: a}}\noverridable:\n# - spec", how)
                .refused())
        .contains("spec.overridable", "is empty");
  }

  @Test
  void aNameOfNoPolicyAndAWildcardOverASharedDomainGetWarnings() {
    applyPolicies(hook("real", "true", ""));
    assertThat(
            save("StartupHook", "script: x\nreplaces: [" + policyName("real") + ", typo]", "create")
                .err())
        .contains("Warning: spec.replaces[1]: names StartupHook/typo, which does not exist")
        .doesNotContain("replaces[0]");
    assertThat(
            save(
                    "PolicyException",
                    "reason: r\npolicies: [{kind: ImagePolicy, name: typo}]",
                    "create")
                .err())
        .contains("Warning: spec.policies[0]: names ImagePolicy/typo");
    assertThat(save("ImagePolicy", "allow: ['*.azurecr.io/team']", "create").err())
        .contains("Warning: spec.allow[0]", "anyone can create");
  }
}

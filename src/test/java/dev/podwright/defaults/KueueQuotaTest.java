package dev.podwright.defaults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.policy.Policy;
import dev.podwright.support.Yaml;
import java.util.List;
import org.junit.jupiter.api.Test;

class KueueQuotaTest {
  private static final String MEMORY =
      "podConfig: {spec: {containers: [{name: '*', resources: {limits: {memory: 1Gi}}}]}}\n";

  private static Policy policy(String spec) {
    return Yaml.policies(Yaml.policy("PodDefaults", "d", spec)).all().get(0);
  }

  @Test
  void resourcesThatDependOnThePoolAreAlwaysWarnedOf() {
    for (String selector : List.of("match", "exclude")) {
      assertThat(policy(MEMORY + selector + ": {nodeSelector: {pool: a}}").warnings())
          .singleElement()
          .asString()
          .contains(
              "spec.podConfig.spec.containers[*].resources.limits.memory",
              "Kueue counts a job before");
    }
    assertThat(
            policy("podConfig: {spec: {hostIPC: true}}\nmatch: {nodeSelector: {pool: a}}")
                .warnings())
        .isEmpty();
  }

  @Test
  void otherResourcesAreWarnedOfWhereKueueIsInstalled() {
    assertThat(policy(MEMORY).warnings()).isEmpty();
    assertThat(policy(MEMORY).warningsBeside(group -> false)).isEmpty();
    assertThat(policy(MEMORY).warningsBeside("kueue.x-k8s.io"::equals))
        .singleElement()
        .asString()
        .contains("not for JobSets");
  }
}

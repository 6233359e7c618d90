package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the chart's roles must never grant. {@link RoleUseIT} checks what they do grant. */
@OnControlPlane
class RightsIT extends InNamespace {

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

package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

@OnControlPlane
@Installed("--set=nodeHealth.enabled=false")
class NodeHealthOffIT extends OnInstallation {
  @Test
  void theControllerLeadsWithoutAnyPermissionOnNodes() {

    String account = "--as=system:serviceaccount:" + TestCluster.SYSTEM + ":podwright-controller";
    assertThat(kubectl("auth", "can-i", "patch", "nodes", account).out()).isEqualTo("no\n");
    TestCluster.eventually(
        () -> assertThat(cluster.log("controller")).contains("This replica is the leader"));
    assertThat(cluster.log("controller")).doesNotContainIgnoringCase("forbidden");
  }
}

package dev.podwright.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The cap and a quota hold for every pre-pull in the cluster. */
@Isolated
class PrepullLimitsIT extends OnCuratedImages {
  @BeforeEach
  void startWithNoPrepull() {
    cluster.requireTestbed();
    TestCluster.eventually(
        () -> assertThat(cluster.api().get(PREPULL, "daemonsets").get("items")).isEmpty());
  }

  @Test
  @OnControlPlane
  void oneImageTooManyWaitsForASlot() {
    String spec = "image: " + images.shell() + "\nprepull: {nodeSelector: {pool: none}}";
    send(
            IntStream.range(0, 20)
                .mapToObj(i -> curated("c" + i, spec).toString())
                .collect(joining("\n---\n")),
            "create")
        .ok();
    TestCluster.eventually(
        () -> assertThat(cluster.api().get(PREPULL, "daemonsets").get("items")).hasSize(20));
    curate("last", spec);
    assertThat(awaitStatus("last", "reason", "CapReached").toString())
        .contains(images.digest("shell"), "prepull.maxImages");
    kubectl("delete", "curatedimage", policyName("c7")).ok();
    awaitStatus("last", "daemonSet", "prepull-" + policyName("last"));
  }

  @Test
  void aQuotaThatRefusesIsNamedAndOneWithRoomIsMet() {
    String limits =
        """
        {apiVersion: v1, kind: ResourceQuota, metadata: {name: test}, spec: {hard: {pods: '%s', limits.cpu: '2', limits.memory: 1Gi, requests.memory: 1Gi}}}
        ---
        {apiVersion: v1, kind: LimitRange, metadata: {name: test}, spec: {limits: [{type: Container, min: {cpu: 10m, memory: 16Mi}, max: {memory: 48Mi}}]}}
        """;
    send(limits.formatted(0), "apply", "--namespace=" + PREPULL).ok();
    try {
      curate("c", "image: " + images.shell());
      awaitStatus("c", "reason", "QuotaExceeded");
      awaitEvent("c", "refuses the pods for ", ": exceeded quota: test");
      send(limits.formatted(30), "apply", "--namespace=" + PREPULL).ok();
      awaitStatus("c", "nodes", cluster.allNodes());
    } finally {
      cluster.kubectl("-n", PREPULL, "delete", "resourcequota/test", "limitrange/test").ok();
    }
  }
}

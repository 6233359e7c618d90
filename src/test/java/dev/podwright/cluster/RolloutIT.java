package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.client.Secrets;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The webhook's replicas are moved and replaced, under a stream of good and forbidden pods. */
@Order(16)
class RolloutIT extends OnInstallation {
  @Test
  void neitherADrainNorAnUpgradeThatTurnsClientCertificatesOnOrOffFailsARequest() {
    drainTheSecondNode();

    String bundle = caBundle();
    List<String> replicas = cluster.replicas();
    // The helper's name changes with it, and the policy allows neither the old one nor the new.
    String digest =
        cluster
            .get("-n", TestCluster.SYSTEM, "pod/" + replicas.get(0))
            .findValue("imageID")
            .stringValue()
            .replaceFirst(".*@", "");
    assertNoRequestFailsDuring(
        () -> {
          var upgrading =
              CompletableFuture.runAsync(
                  () ->
                      install(
                          "--set=proxy.enabled=false,image.digest=" + digest,
                          "--set-file=webhook.clientCA=" + cluster.directory() + "/pki/ca.crt",
                          "--set=webhook.clientNames={apiserver},networkPolicy.enabled=true,networkPolicy.apiServer[0].ipBlock.cidr=10.0.0.0/8"),
                  task -> new Thread(task).start());
          while (!upgrading.isDone()) {
            assertThat(inParallel(4, i -> submit(Yaml.podOf("old.test/x")).toString()))
                .allMatch(pod -> pod.contains("--run=" + policyName("h")));
            LockSupport.parkNanos(300_000_000);
          }
          upgrading.join();
        });
    assertThat(cluster.replicas()).hasSize(2).doesNotContainAnyElementsOf(replicas);
    assertThat(caBundle())
        .isEqualTo(bundle)
        .isEqualTo(
            Secrets.data(cluster.api().get(TestCluster.SYSTEM, "secret/podwright-tls"))
                .get("ca.crt"));
    assertThat(nodesOfReplicas()).containsExactlyInAnyOrder("node-1", "node-2");

    String address =
        Json.text(cluster.api().get(TestCluster.SYSTEM, "service/podwright"), "spec", "clusterIP");
    assertThat(
            cluster.inside("curl", "-sSk", "-d", "{}", "https://" + address + "/mutate").refused())
        .as("the answer to a caller that has no certificate")
        .containsIgnoringCase("certificate");

    assertNoRequestFailsDuring(() -> install());
  }

  private void drainTheSecondNode() {
    try {
      assertNoRequestFailsDuring(
          () -> {
            cluster
                .kubectl(
                    "drain",
                    "node-2",
                    "--ignore-daemonsets",
                    "--delete-emptydir-data",
                    "--force",
                    "--timeout=2m")
                .ok();
            awaitSettled();
          });
      assertThat(nodesOfReplicas()).containsExactly("node-1", "node-1");
    } finally {
      cluster.kubectl("uncordon", "node-2").ok();
    }
  }

  private List<String> nodesOfReplicas() {
    return cluster
        .api()
        .list(TestCluster.SYSTEM, "pods", "labelSelector=" + TestCluster.WEBHOOK)
        .stream()
        .map(pod -> Json.text(pod, "spec", "nodeName"))
        .toList();
  }
}

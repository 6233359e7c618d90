package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Yaml;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What can go wrong around the webhook, under a stream of good and forbidden pods. With -Dlong, at
 * full size.
 */
@Order(17)
class OutageIT extends OnInstallation {

  @Test
  void aKilledReplicaAndARestartedApiServerAdmitNothingWrongAndAreSurvived() {
    submitDuring(
        () -> {
          assertMutates();
          cluster.inside("pkill", "-KILL", "--oldest", "-f", "dev.podwright.cli.Main serve").ok();
          TestCluster.eventually(() -> assertThat(restarts()).isPositive());
          awaitSettled();
          cluster.inside("pkill", "-KILL", "-x", "kube-apiserver").ok();
          TestCluster.eventually(() -> cluster.kubectl("get", "--raw", "/readyz").ok());
          awaitSettled();
          applyPolicies(Yaml.imagePolicy("after-restart", "deny: [a.test]"));
        });
  }

  private int restarts() {
    return cluster
        .get("-n", TestCluster.SYSTEM, "pods", "-l", TestCluster.WEBHOOK)
        .findValues("restartCount")
        .stream()
        .mapToInt(JsonNode::intValue)
        .sum();
  }

  @Test
  void aBurstRestartsNoReplicaAndEachDenialIsAnEventOrCountedAsDropped() {
    int burst = TestCluster.LONG ? 5000 : 300;
    int restarts = restarts();
    DoubleSupplier dropped = () -> cluster.metricTotal("podwright_events_dropped_total");
    double before = dropped.getAsDouble();
    assertThat(
            inParallel(
                burst,
                i ->
                    Boolean.toString(
                        submit(Yaml.podOf("old.test/x" + i))
                            .toString()
                            .contains("--run=" + policyName("h")))))
        .containsOnly("true");
    assertThat(
            inParallel(
                burst, i -> cluster.api().create(namespace, Yaml.podOf("q.test/x" + i)).refused()))
        .allMatch(answer -> answer.contains("is not from an allowed source"));
    TestCluster.eventually(
        () ->
            assertThat(
                    denialEvents().stream()
                            .mapToInt(event -> event.at("/series/count").intValue(1))
                            .sum()
                        + dropped.getAsDouble()
                        - before)
                .isEqualTo(burst));
    System.out.println(
        "After the bursts, "
            + (dropped.getAsDouble() - before)
            + " Events were dropped, and the replicas' heaps hold "
            + cluster.metric("jvm_memory_committed_bytes{area=\"heap\"")
            + " bytes");
    assertThat(restarts()).isEqualTo(restarts);
  }

  @Test
  void aLeaderThatIsKilledInTheMiddleOfAStagingAndARepointLeavesBothToTheNext() {
    Storage storage = Storage.create(this, "ReadWriteMany");
    applyPolicies(mirrorPolicy().replace("allow: [", "allow: [mcr.microsoft.com, "));
    Path tree = Storage.tree("name", "code");
    String image = images.push(namespace, false, Map.of("version", "1"), "--entrypoint=/app/env");
    ObjectNode curated = confined(Yaml.policy("CuratedImage", "c", "image: " + image));
    curated.withObject("/spec").remove("match");
    send(curated, "create").ok();
    storage.declare("code", Storage.pack(tree), "{upload: {}}");
    storage.await("code", "AwaitingUpload", "");
    kubectl("wait", "--for=condition=Ready", "curatedimage/" + policyName("c")).ok();
    images.push(namespace, false, Map.of("version", "2"), "--entrypoint=/app/env");
    assertNoRequestFailsDuring(
        () -> {
          kubectl("annotate", "curatedimage", policyName("c"), "podwright.dev/refresh=1").ok();
          cluster.inside("pkill", "-KILL", "-f", "dev.podwright.cli.Main controller").ok();
          storage.push(tree, "--name=code");
          TestCluster.eventually(
              () ->
                  assertThat(
                          kubectl(
                                  "get",
                                  "daemonsets",
                                  "--namespace=podwright-prepull",
                                  "-o",
                                  "json")
                              .ok())
                      .contains(images.digest(namespace)));
        });
    assertThat(storage.names()).hasSize(1);
  }
}

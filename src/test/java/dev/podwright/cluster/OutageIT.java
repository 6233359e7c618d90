package dev.podwright.cluster;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Yaml;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What can go wrong around the webhook, under a stream of good and forbidden pods. With -Dlong, at
 * full size.
 */
class OutageIT extends OnInstallation {

  @Test
  void aRegistryInTroubleCostsOnlyThePodsThatNeedItAndTheApiServerProvesWhoItIs() {
    try (var registry = new FakeRegistry(cluster.hostAddress())) {
      String digest = registry.serveImage("cached", "1", "/run");
      assertNoRequestFailsDuring(
          () ->
              install(
                  "--set-json=registries.shaky\\.test={\"endpoint\": \"" + registry.url() + "\"}",
                  "--set-file=webhook.clientCA=" + cluster.directory() + "/pki/ca.crt",
                  "--set=webhook.clientNames={apiserver},networkPolicy.enabled=true,networkPolicy.apiServer[0].ipBlock.cidr=10.0.0.0/8"));
      applyPolicies(mirrorPolicy().replace("allow: [", "allow: [shaky.test, "));
      Function<String, ObjectNode> shaky =
          name -> Yaml.pod("containers: [{name: main, image: 'shaky.test/" + name + ":1'}]");
      Function<String, JsonNode> admit = shaky.andThen(this::submit);
      // The API server keeps to one connection, and so to one replica's cache, until calls overlap.
      TestCluster.eventually(
          () -> {
            inParallel(40, i -> admit.apply("cached").toString());
            assertThat(cluster.metric("podwright_registry_lookups_total"))
                .allMatch(count -> count > 0);
          });
      Consumer<String> check =
          name -> {
            assertThat(admit.apply("cached").toString()).contains(digest);
            assertThat(offer(shaky.apply(name)).refused())
                .contains("denied the request", "shaky.test", "submit it again shortly");
          };
      assertNoRequestFailsDuring(
          () -> {
            registry.stubFor(any(anyUrl()).willReturn(aResponse().withFixedDelay(20_000)));
            check.accept("slow");
            registry.stubFor(any(anyUrl()).willReturn(aResponse().withStatus(429)));
            check.accept("limited");
            registry.stop();
            check.accept("down");
          });
      String address =
          Json.text(
              cluster.get("-n", TestCluster.SYSTEM, "service/podwright"), "spec", "clusterIP");
      assertThat(
              cluster
                  .inside("curl", "-sSk", "-d", "{}", "https://" + address + "/mutate")
                  .refused())
          .containsIgnoringCase("certificate");
    } finally {
      assertNoRequestFailsDuring(this::install);
    }
  }

  @Test
  void aKilledReplicaARestartedApiServerAndASilentWatchAdmitNothingWrongAndAreSurvived() {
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
    // Every connection that the API server has from a pod now loses its packets. New ones work.
    String rules =
        "ss -Htn state established '( sport = :6443 )' | awk '$4 ~ /10\\.232\\./ {sub(/.*:/, \"\", $4); print $4}' | xargs -I{} iptables -I OUTPUT -p tcp --sport 6443 --dport {} -m comment --comment silent -j DROP; iptables -S OUTPUT";
    try {
      assertThat(cluster.inside("bash", "-c", rules).ok()).contains("silent");
      submitDuring(
          () ->
              applyPolicies(
                  Yaml.imagePolicy("after-silence", "deny: ['" + cluster.registry() + "/late']")));
      assertThat(offer(Yaml.podOf("old.test/late")).refused()).contains("after-silence");
    } finally {
      cluster
          .inside(
              "bash",
              "-c",
              "iptables -S OUTPUT | grep silent | sed 's/^-A/-D/' | xargs -rL1 iptables")
          .ok();
    }
    awaitSettled();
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

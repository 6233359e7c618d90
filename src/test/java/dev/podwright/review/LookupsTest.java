package dev.podwright.review;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.client.WireMock;
import dev.podwright.catalog.Catalog;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.registry.RegistryRoute;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKinds;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LookupsTest {
  /** Reviews a pod whose image must be pinned, while the registry hangs. */
  private static String findingsWhenSecretsAre(CompletableFuture<Cluster.Reply> reply) {
    Vertx vertx = Vertx.vertx();
    try (var registry = new FakeRegistry()) {
      registry.stubFor(
          WireMock.any(WireMock.anyUrl()).willReturn(WireMock.ok().withFixedDelay(60_000)));
      var client =
          new RegistryClient(
              vertx,
              host ->
                  new RegistryRoute(Optional.of(URI.create(registry.url())), "", Optional::empty),
              new SimpleMeterRegistry());
      var secrets = new PullSecrets(new Cluster((method, path, type, body) -> reply), List.of("*"));
      Decision decision =
          new Reviewer(
                  Catalog.STANDARD.pipeline(Reviews.helper(Reviews.HELPER)),
                  WorkloadKinds.STANDARD,
                  new Lookups(ClusterFacts.NONE, client, Optional.of(secrets)))
              .review(
                  Stage.OFFLINE,
                  Submission.create(WorkloadKinds.POD, "a", Yaml.podOf("slow.test/x:1")),
                  Yaml.policies(Yaml.imagePolicy("p", "pinDigest: true")),
                  Duration.ofMillis(200),
                  Runnable::run)
              .join();
      return decision.findings().toString();
    } finally {
      vertx.close();
    }
  }

  @Test
  void aRegistryThatWasNeverAskedIsNotBlamedForASlowReadOfPullSecrets() {
    assertThat(findingsWhenSecretsAre(new CompletableFuture<>()))
        .contains("the API server, when asked for the pull secrets, did not answer in time");
  }

  @Test
  void onceThePullSecretsAreReadTheRegistryIsNamed() {
    var absent = new Cluster.Reply(404, List.of(), "{}".getBytes(UTF_8));
    assertThat(findingsWhenSecretsAre(completedFuture(absent)))
        .contains("slow.test did not answer in time");
  }
}

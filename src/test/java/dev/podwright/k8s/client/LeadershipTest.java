package dev.podwright.k8s.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.auth.ClusterSelection;
import dev.podwright.k8s.patch.MergePatch;
import dev.podwright.support.StandInApiServer;
import dev.podwright.support.Yaml;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class LeadershipTest {
  @AutoClose private final Vertx vertx = Vertx.vertx();

  /** As the chart makes it. */
  private volatile JsonNode lease =
      Yaml.object(
          "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: system, name: leader, resourceVersion: '1'}}");

  private void answer(HttpServerRequest request) {
    request
        .body()
        .onSuccess(
            body -> {
              if (body.length() > 0) {
                lease = MergePatch.apply(lease, Json.MAPPER.readTree(body.getBytes()));
              }
              request.response().end(lease.toString());
            });
  }

  /** The elector loads parts of fabric8 only now, and the build leaves most of its models out. */
  @Test
  void aLeaderTakesTheChartsEmptyLeaseAndLetsItRunOutAtOnceWhenItResigns(@TempDir Path folder)
      throws IOException {
    Path kubeconfig = StandInApiServer.start(vertx, this::answer, folder);
    try (Cluster cluster = Cluster.connect(vertx, new ClusterSelection(Optional.of(kubeconfig)))) {
      var elected = new CompletableFuture<Void>();
      var leadership =
          new Leadership(cluster, "system", "leader", "me", () -> elected.complete(null));
      assertThat(elected).succeedsWithin(Duration.ofMinutes(1));
      assertThat(Json.text(lease, "spec", "holderIdentity")).isEqualTo("me");
      assertThat(lease.at("/spec/leaseDurationSeconds").intValue()).isEqualTo(15);

      leadership.resign();

      assertThat(lease.at("/spec/leaseDurationSeconds").intValue()).isEqualTo(1);
      // A renewal would be due within this time, and would take the Lease back.
      LockSupport.parkNanos(Duration.ofSeconds(3).toNanos());
      assertThat(lease.at("/spec/leaseDurationSeconds").intValue()).isEqualTo(1);
    }
  }
}

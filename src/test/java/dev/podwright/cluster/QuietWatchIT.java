package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Watch;
import dev.podwright.support.Yaml;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@OnControlPlane
class QuietWatchIT extends InNamespace {
  @AutoClose private final Vertx vertx = Vertx.vertx();

  /** One that went on from its old version would in time get 410, and list every pod again. */
  @Test
  void itGoesOnFromARecentVersionThoughNothingThatItSelectsHasChanged() {
    // 1.30 sends no bookmarks over a WebSocket.
    cluster.requireKubernetes(31);
    try (Cluster connection =
        Cluster.connectToWatch(
            vertx, Optional.of(Path.of(cluster.environment.get("KUBECONFIG"))), Optional.empty())) {
      Watch watch =
          new Watch(connection, Resource.PODS, Meta::name)
              .selecting("quiet=" + namespace)
              .start(key -> {});
      TestCluster.eventually(() -> assertThat(watch.isSynced()).isTrue());
      long other =
          Long.parseLong(
              Json.text(
                  cluster.api().create(namespace, Yaml.podOf("a.test/x")).ok(),
                  "metadata",
                  "resourceVersion"));
      // An API server promises no bookmark, so on a busy machine several watches may end without
      // one.
      await()
          .atMost(Duration.ofMinutes(6))
          .pollInterval(Duration.ofSeconds(1))
          .untilAsserted(
              () -> assertThat(versionsAskedFor()).anyMatch(version -> version >= other));
    }
  }

  private List<Long> versionsAskedFor() {
    return cluster.auditLog("quiet%3D" + namespace).stream()
        .filter(entry -> Json.text(entry, "verb").equals("watch"))
        .map(entry -> Json.text(entry, "requestURI"))
        .distinct()
        .map(uri -> Long.parseLong(uri.replaceFirst(".*resourceVersion=([0-9]+).*", "$1")))
        .toList();
  }
}

package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.support.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Today's CRDs and controller take over a cluster that holds a release's objects. */
class StoredClusterIT {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("dev.podwright.compatibility.Release#all")
  void theObjectsStayWholeAndTheControllerHasEveryMetric(Release release) throws Exception {
    Needs.programs(List.of("etcd", "kube-apiserver", "kubectl"));
    Program program = Program.current();
    ObjectNode stored = storedObjects(release);
    try (var loopback = new Loopback(program, release, folder);
        var cluster = new BareApiServer(folder)) {
      cluster.start();
      String crds = program.chart().resolve("crds").toString();
      cluster
          .kubectl("", "create", "-f", crds, "-f", release.input("cluster.yaml").toString())
          .ok();
      cluster.kubectl("", "wait", "--for=condition=Established", "--timeout=2m", "-f", crds).ok();
      cluster
          .kubectl(
              stored.toString(),
              "create",
              "-f",
              "-",
              "-f",
              release.input("forbidden-job.yaml").toString())
          .ok();
      cluster
          .kubectl(stored.toString(), "apply", "--server-side", "--subresource=status", "-f", "-")
          .ok();
      assertHolds(cluster, stored);

      // The counter of checks appears with the first check, and the stored one is not due again.
      cluster.kubectl("", "annotate", "curatedimages", "--all", "podwright.dev/refresh=1").ok();
      Server controller = loopback.controller(cluster.kubeconfig());
      List<String> released =
          Server.metricsIn(Files.readString(release.stored("controller-metrics.txt")));
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertThat(controller.metrics()).containsAll(released).isNotEmpty());

      // The controller keeps each status, though it may word the conditions anew.
      // Staging goes on, since the pod that the SourceBundle's status names is not there.
      stored.withArray("items").remove(stored.get("items").size() - 1);
      stored.get("items").forEach(object -> object.withObject("/status").remove("conditions"));
      await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> assertHolds(cluster, stored));
    }
  }

  /** The policies and then the SourceBundle, without what ties them to the release's API server. */
  private static ObjectNode storedObjects(Release release) {
    ObjectNode list = Release.read(release.stored("policies.yaml"));
    list.withArray("items").add(Release.read(release.stored("source-bundle.yaml")));
    list.get("items").forEach(object -> object.withObject("/metadata").retain("name", "namespace"));
    return list;
  }

  private static void assertHolds(BareApiServer cluster, ObjectNode stored) {
    JsonNode now =
        new JsonMapper()
            .readTree(cluster.kubectl(stored.toString(), "get", "-o=json", "-f", "-").ok());
    for (int i = 0; i < stored.get("items").size(); i++) {
      for (String part : List.of("/spec", "/status")) {
        String path = "/items/" + i + part;
        assertThat(now.at(path).properties())
            .as("%s%s", stored.at("/items/" + i + "/kind").asString(), part)
            .containsAll(stored.requiredAt(path).properties());
      }
    }
  }
}

package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import dev.podwright.support.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Today's CRDs, controller and commands take over a cluster that holds a release's objects. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
class StoredClusterIT {
  private static final JsonMapper JSON = new JsonMapper();

  private BareApiServer cluster;

  @BeforeAll
  void startTheApiServer(@TempDir Path folder) throws Exception {
    Needs.programs(List.of("etcd", "kube-apiserver", "kubectl"));
    cluster = new BareApiServer(folder);
    cluster.start();
    String crds = Program.current().chart().resolve("crds").toString();
    cluster.kubectl("", "create", "-f", crds).ok();
    cluster.kubectl("", "wait", "--for=condition=Established", "--timeout=2m", "-f", crds).ok();
  }

  @BeforeEach
  void clear() {
    cluster.clear();
  }

  @AfterAll
  void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @ParameterizedTest
  @MethodSource("dev.podwright.compatibility.Release#all")
  void theControllerCarriesOnWhereTheReleaseStopped(Release release, @TempDir Path folder)
      throws Exception {
    List<JsonNode> policies = release.storedObjects("policies.yaml");
    List<JsonNode> others = release.storedObjects("cluster.yaml");
    createAndThenRestore(release);
    Map<String, String> before = identities(others);
    String released = Files.readString(release.stored("controller-metrics.txt"));

    try (var loopback = new Loopback(Program.current(), release, folder)) {
      Server controller = loopback.controller(cluster.kubeconfig());
      // Each gauge has the release's value once its controller has gone over the whole cluster.
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(controller.health("/metrics").body().lines())
                      .containsAll(gaugesIn(released)));
      // A status is written up to a second after its cause.
      await()
          .during(Duration.ofSeconds(2))
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertHolds(policies));
      assertThat(identities(others)).isEqualTo(before);

      // These two counters appear with their first count.
      cluster.kubectl("", "annotate", "curatedimages", "--all", "podwright.dev/refresh=1").ok();
      cluster.kubectl(anotherFaultyNode(release).toString(), "create", "-f", "-").ok();
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> assertThat(controller.metrics()).containsAll(Server.metricsIn(released)));
      // The controller also refreshes a CuratedImage by the clock, which must change nothing.
      assertThat(controller.health("/metrics").body().lines())
          .filteredOn(line -> line.startsWith("podwright_curated_checks_total"))
          .singleElement(STRING)
          .contains("outcome=\"Passed\"");
    }
  }

  @ParameterizedTest
  @MethodSource("dev.podwright.compatibility.Release#withRegistryCode")
  void theCommandsReadTheHistoryAndTheCode(Release release, @TempDir Path folder) throws Exception {
    cluster.kubectl("", "apply", "-f", release.input("cluster.yaml").toString()).ok();
    release.storedObjects("cluster.yaml").forEach(cluster::restore);
    String kubeconfig = "--kubeconfig=" + cluster.kubeconfig();

    release.assertShowsAllOf(
        "history.json", Program.current().run("audit", "-A", "-o=json", kubeconfig).ok());

    try (var loopback = new Loopback(Program.current(), release, folder)) {
      loopback.run("bundle", "pull", "job/tune", "-n=team-a", "--to=code", kubeconfig).ok();
      release.assertHasTheSource(folder.resolve("code"));

      // The same code gets the same image, so the repository is sent nothing.
      JsonNode image =
          Release.read(release.stored("registry-job.yaml")).findValue("podwright.dev/source-image");
      assertThat(
              loopback
                  .run(
                      "bundle",
                      "push",
                      "code",
                      "-n=team-a",
                      "--no-claim",
                      "--oci=code.test/team-a/code",
                      "--annotations",
                      kubeconfig)
                  .ok()
                  .lines())
          .contains("podwright.dev/source-image=" + image.asString());
      assertThat(loopback.registry().getAllServeEvents())
          .noneMatch(event -> event.getRequest().getUrl().contains("/uploads"));
    }
  }

  /** Creating the objects shows that today's CRDs accept them whole. */
  private void createAndThenRestore(Release release) throws IOException {
    List<JsonNode> objects = new ArrayList<>(release.storedObjects("policies.yaml"));
    objects.add(Release.read(release.stored("source-bundle.yaml")));
    ObjectNode violation = Release.read(release.input("forbidden-job.yaml"));
    violation.withObject("/metadata").put("name", "earlier");
    cluster
        .kubectl(
            violation.toString(),
            "apply",
            "-f",
            release.input("cluster.yaml").toString(),
            "-f",
            "-")
        .ok();
    cluster.kubectl(byName(objects), "create", "-f", "-").ok();
    cluster
        .kubectl(byName(objects), "apply", "--server-side", "--subresource=status", "-f", "-")
        .ok();
    assertHolds(objects);

    objects.addAll(release.storedObjects("cluster.yaml"));
    objects.forEach(cluster::restore);
  }

  /** A list of the objects, without what ties them to the release's API server. */
  private static String byName(List<JsonNode> objects) {
    ObjectNode list = JSON.createObjectNode().put("apiVersion", "v1").put("kind", "List");
    objects.forEach(object -> list.withArray("items").add(object.deepCopy()));
    list.get("items").forEach(object -> object.withObject("/metadata").retain("name", "namespace"));
    return list.toString();
  }

  /** Each field of each spec and status is as it was stored. There may be new ones. */
  private void assertHolds(List<JsonNode> stored) {
    JsonNode now = JSON.readTree(cluster.kubectl(byName(stored), "get", "-o=json", "-f", "-").ok());
    for (int i = 0; i < stored.size(); i++) {
      assertThat(fieldsOf(now.get("items").get(i)))
          .as(nameOf(stored.get(i)))
          .containsAllEntriesOf(fieldsOf(stored.get(i)));
    }
  }

  /** A condition may be worded anew, but neither flips nor loses its time. */
  private static Map<String, String> fieldsOf(JsonNode object) {
    Map<String, String> fields = new TreeMap<>();
    for (String part : List.of("spec", "status")) {
      object
          .required(part)
          .forEachEntry((name, value) -> fields.put(part + "." + name, value.toString()));
    }
    fields.remove("status.conditions");
    for (JsonNode condition : object.at("/status/conditions")) {
      fields.put(
          condition.required("type").asString(),
          condition.get("status") + " since " + condition.get("lastTransitionTime"));
    }
    return fields;
  }

  /**
   * Of these kinds, the uid of every object, and the whole of each node, so that any write shows.
   * Staging may have timed out by now, so its pods are left out.
   */
  private Map<String, String> identities(List<JsonNode> stored) {
    Map<String, String> found = new TreeMap<>();
    for (String kind :
        stored.stream().map(object -> object.get("kind").asString()).distinct().toList()) {
      for (JsonNode object :
          JSON.readTree(cluster.kubectl("", "get", kind, "-A", "-o=json").ok()).get("items")) {
        if (!object.at("/metadata/ownerReferences/0/kind").asString("").equals("SourceBundle")) {
          found.put(
              nameOf(object),
              kind.equals("Node") ? object.toString() : object.at("/metadata/uid").asString());
        }
      }
    }
    return found;
  }

  private static String nameOf(JsonNode object) {
    return object.get("kind").asString() + "/" + object.at("/metadata/name").asString();
  }

  /** Counters start anew with each process, and lengths of time grow. */
  private static List<String> gaugesIn(String scrape) {
    return scrape.lines().filter(line -> !line.matches("\\w+_(total|seconds)\\b.*")).toList();
  }

  private static ObjectNode anotherFaultyNode(Release release) {
    ObjectNode node =
        (ObjectNode)
            Release.read(release.input("cluster.yaml"))
                .get("items")
                .valueStream()
                .filter(object -> nameOf(object).equals("Node/faulty"))
                .findFirst()
                .orElseThrow();
    node.withObject("/metadata").put("name", "latecomer");
    return node;
  }
}

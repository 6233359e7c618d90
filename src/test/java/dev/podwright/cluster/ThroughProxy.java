package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.injection.Injected;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Gives a class of tests a personal proxy where no webhook is, and workloads to send through it.
 */
@OnControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ThroughProxy {
  static final String CONTAINERS =
      "containers: [{name: main, image: 'busybox:1.35', env: [{name: A, value: a}]}]";
  static final String TEMPLATE =
      "template: {metadata: {labels: {app: @%1$s}}, spec: {" + CONTAINERS + "}}";
  static final String DEPLOYMENT =
      "{apiVersion: apps/v1, kind: Deployment, metadata: {name: @%1$s}, spec: {replicas: 0, selector: {matchLabels: {app: @%1$s}}, "
          + TEMPLATE
          + "}}";
  static final String JOB =
      "{apiVersion: batch/v1, kind: Job, metadata: {name: @%1$s}, spec: {suspend: true, template: {spec: {restartPolicy: Never, "
          + CONTAINERS
          + "}}}}";
  static final String POD =
      "{apiVersion: v1, kind: Pod, metadata: {name: @%1$s}, spec: {schedulingGates: [{name: test}], "
          + CONTAINERS
          + "}}";
  static final String SWEEP =
      "{apiVersion: proxy.podwright.test/v1, kind: Sweep, metadata: {name: @%1$s}, spec: {trials: [{size: 1, "
          + TEMPLATE
          + "}]}}";

  static final String DENIED =
      "ImagePolicy/mirror: spec.template.spec.containers[0].image: \"quay.io/x:1\"";

  Path folder;
  Unreviewed via;

  @BeforeAll
  void start(@TempDir Path temporary) throws IOException {
    folder = temporary;
    via =
        new Unreviewed(
            ControlPlane.shared(),
            folder,
            "--workload-kinds="
                + Files.writeString(
                    folder.resolve("kinds.yaml"),
                    "workloadKinds: [{apiVersion: proxy.podwright.test/v1, kind: Sweep, plural: sweeps, templates: ['spec.trials[].template']}]"));
    via.cluster.crds.install("proxy.podwright.test/v1", "Sweep");
  }

  @AfterAll
  void stop() throws IOException {
    if (via != null) {
      via.close();

      assertThat(via.proxy.output()).doesNotContain("ERROR", "Exception");
      assertThat(via.proxy.kubeconfig().getParent()).doesNotExist();
    }
  }

  static void assertMutatedOnce(JsonNode workload) {
    JsonNode spec = workload.get("spec").findParent("containers");
    assertThat(
            spec.path("initContainers")
                .valueStream()
                .map(container -> Json.text(container, "name")))
        .containsExactly("podwright-init");
    JsonNode main = spec.at("/containers/0");
    assertThat(Json.text(main, "image")).startsWith(Unreviewed.MIRROR + "busybox:1.35");
    assertThat(Json.strings(main.path("command")))
        .startsWith(Injected.START.toArray(String[]::new))
        .containsOnlyOnce(Json.text(main, "name"));
    assertThat(main.path("env").findValuesAsString("name")).containsOnlyOnce("HF_HOME");
  }

  /** Without what controllers write meanwhile. */
  JsonNode settled(String what) {
    ObjectNode object = via.get(what).without("status");
    object
        .withObject("/metadata")
        .without("resourceVersion")
        .withArray("managedFields")
        .removeIf(entry -> Json.text(entry, "manager").startsWith("kube-"));
    object.withObject("/metadata/annotations").remove("deployment.kubernetes.io/revision");
    return object;
  }
}

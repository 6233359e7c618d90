package dev.podwright.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.patch.JsonDiff;
import dev.podwright.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applying and re-applying through the proxy, with real kubectl and helm. */
class ProxyApplyIT extends ThroughProxy {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void applyingTwiceChangesNothing(boolean serverSide) {
    String name = "twice-" + serverSide;
    String manifests = String.join("\n---\n", DEPLOYMENT, JOB, POD, SWEEP).formatted(name);
    List<String> objects =
        Stream.of("deployment", "job", "pod", "sweeps.proxy.podwright.test")
            .map(kind -> kind + "/@" + name)
            .toList();
    via.send(manifests, "apply", "--server-side=" + serverSide).ok();
    List<JsonNode> first = objects.stream().map(this::settled).toList();
    assertThat(first).allSatisfy(ThroughProxy::assertMutatedOnce);

    Shell.Result again = via.send(manifests, "apply", "--server-side=" + serverSide);
    again.ok();
    assertThat(again.err()).isEmpty();
    assertThat(objects.stream().map(this::settled)).containsExactlyElementsOf(first);
    assertThat(via.send(manifests, "diff", "--server-side=" + serverSide).ok()).isEmpty();
  }

  @Test
  void aManifestMovesToServerSideApplyAndBack() {
    String manifests = String.join("\n---\n", DEPLOYMENT, JOB).formatted("both");
    Supplier<List<JsonNode>> objects =
        () -> List.of(settled("deployment/@both"), settled("job/@both"));
    via.send(manifests, "apply").ok();
    List<JsonNode> specs = objects.get().stream().map(object -> object.get("spec")).toList();
    via.send(manifests, "apply", "--server-side").ok();
    List<JsonNode> moved = objects.get();
    via.send(manifests, "apply", "--server-side").ok();
    assertThat(
            JsonDiff.between(
                Json.MAPPER.valueToTree(moved), Json.MAPPER.valueToTree(objects.get())))
        .isEmpty();
    via.send(manifests, "apply").ok();
    assertThat(objects.get()).map(object -> object.get("spec")).isEqualTo(specs);
  }

  @Test
  void aJobKeepsItsHookWhenThePolicyMovesAndADeploymentFollows() throws IOException {
    String manifests = String.join("\n---\n", JOB, DEPLOYMENT);
    via.send(manifests.formatted("moved-false"), "apply").ok();
    via.send(manifests.formatted("moved-true"), "apply", "--server-side").ok();
    try (var moved =
        Unreviewed.start(
            via.cluster,
            folder.resolve("moved"),
            Unreviewed.POLICIES.replace("hello-from", "bye-from"),
            folder.resolve("admin.json"))) {
      for (boolean serverSide : List.of(false, true)) {
        String name = "moved-" + serverSide;
        JsonNode job = settled("job/@" + name);
        Shell.run(
                via.command(
                    moved.kubeconfig(),
                    "kubectl",
                    "apply",
                    "--server-side=" + serverSide,
                    "-f",
                    "-"),
                "---\n" + via.named(manifests.formatted(name)))
            .ok();
        assertThat(settled("job/@" + name)).isEqualTo(job);
        assertThat(via.get("deployment/@" + name).get("spec").toString())
            .contains("bye-from")
            .doesNotContain("hello-from");
      }
    }
  }

  @Test
  void writersGetTheirConflictsAndKeepTheirFields() {
    via.send(DEPLOYMENT.formatted("owned"), "apply", "--server-side", "--field-manager=first").ok();
    ObjectNode stale = via.get("deployment/@owned");
    String partial =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: @owned}, spec: {template: {spec: {containers: [{name: main, env: [{name: %s, value: b}]}]}}}}";
    assertThat(
            via.send(partial.formatted("A"), "apply", "--server-side", "--field-manager=second")
                .refused())
        .contains("conflict with \"first\"");
    via.send(partial.formatted("B"), "apply", "--server-side", "--field-manager=second").ok();
    JsonNode object = via.get("deployment/@owned");
    assertMutatedOnce(object);
    Map<String, String> fields =
        object
            .at("/metadata/managedFields")
            .valueStream()
            .filter(entry -> !Json.text(entry, "manager").startsWith("kube-"))
            .collect(
                Collectors.toMap(
                    entry -> Json.text(entry, "manager"),
                    entry -> entry.get("fieldsV1").toString()));
    assertThat(fields).containsOnlyKeys("first", "second");
    assertThat(fields.get("first")).contains("podwright-init", "f:command");
    assertThat(fields.get("second"))
        .contains("\\\"B\\\"")
        .doesNotContain("podwright", "f:command", "f:image", "HF_HOME");

    assertThat(
            Shell.run(
                    via.command(via.proxy.kubeconfig(), "kubectl", "replace", "-f", "-"),
                    stale.toString())
                .refused())
        .contains("(Conflict)");
    assertThat(
            via.kubectl(
                    "patch",
                    "deployment/@owned",
                    "-p",
                    "metadata: {resourceVersion: '1'}\nspec: {minReadySeconds: 1}")
                .refused())
        .contains("(Conflict)");

    List<String> names = IntStream.range(0, 8).mapToObj(i -> "V" + i).toList();
    names.stream()
        .map(
            name ->
                CompletableFuture.supplyAsync(
                    () ->
                        via.kubectl(
                            "patch",
                            "deployment/@owned",
                            "-p",
                            "spec: {template: {spec: {containers: [{name: main, env: [{name: %s, value: v}]}]}}}"
                                .formatted(name)),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(patched -> patched.join().ok());
    assertThat(
            via.get("deployment/@owned")
                .at("/spec/template/spec/containers/0/env")
                .findValuesAsString("name"))
        .containsAll(names)
        .contains("A", "B");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void helmInstallsUpgradesAndRollsBack(boolean serverSide) throws IOException {
    String name = "helm-" + serverSide;
    Path chart = Files.createDirectories(folder.resolve(name + "/templates")).getParent();
    Files.writeString(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: trial, version: 1.0.0}");
    Files.writeString(chart.resolve("values.yaml"), "image: busybox:1.35");
    Files.writeString(
        chart.resolve("templates/all.yaml"),
        Stream.of(DEPLOYMENT.replace("busybox:1.35", "{{ .Values.image }}"), JOB)
            .map(
                manifest ->
                    via.named(manifest.formatted(name))
                        .replaceAll(
                            "^\\{(\\S+ \\S+), (\\S+ \\S+), (metadata: \\{.*?}), (.*)}$",
                            "$1\n$2\n$3\n$4"))
            .collect(joining("\n---\n")));
    String mode = "--server-side=" + serverSide;
    via.helm("install", "@" + name, chart.toString(), mode).ok();
    List<String> objects = List.of("deployment/@" + name, "job/@" + name);
    List<JsonNode> first = objects.stream().map(this::settled).toList();
    assertThat(first).allSatisfy(ThroughProxy::assertMutatedOnce);
    via.helm("upgrade", "@" + name, chart.toString(), mode).ok();
    assertThat(
            via.helm("upgrade", "@" + name, chart.toString(), mode, "--set=image=quay.io/x:1")
                .refused())
        .contains("ImagePolicy/mirror");
    via.helm("rollback", "@" + name, "1", mode).ok();
    assertThat(objects.stream().map(this::settled)).containsExactlyElementsOf(first);
    via.helm("uninstall", "@" + name).ok();
  }
}

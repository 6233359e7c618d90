package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Creates, updates and patches through the proxy, and what it answers. */
class ProxyWritesIT extends ThroughProxy {
  @Test
  void workloadsSentAsProtobufAreChanged() {
    assertThat(
            via.direct(
                    "",
                    "create",
                    "job",
                    "@past",
                    "--image=busybox:1.35",
                    "--dry-run=server",
                    "-o",
                    "json")
                .ok())
        .doesNotContain("podwright-init");
    Shell.Result created =
        via.kubectl(
            "create",
            "job",
            "@hello",
            "--image=busybox:1.35",
            "-v=8",
            "--",
            "sh",
            "-c",
            "echo $GREETING $HF_HOME");
    created.ok();
    assertThat(created.err()).contains("Content-Type: application/vnd.kubernetes.protobuf");
    assertMutatedOnce(via.get("job/@hello"));
    assertThat(via.get("job/@hello").findValuesAsString("manager"))
        .contains("kubectl-create")
        .isSubsetOf("kubectl-create", "kube-controller-manager");

    via.kubectl("create", "deployment", "@proto", "--image=busybox:1.35", "--replicas=0").ok();
    assertMutatedOnce(via.get("deployment/@proto"));
    via.kubectl("create", "cronjob", "@cron", "--image=busybox:1.35", "--schedule=0 0 30 2 *").ok();
    assertMutatedOnce(
        Json.MAPPER.readTree(
            via.kubectl(
                    "create",
                    "job",
                    "@now",
                    "--from=cronjob/@cron",
                    "--dry-run=server",
                    "-o",
                    "json")
                .ok()));
    assertThat(via.kubectl("get", "job/@now").refused()).contains("NotFound");
  }

  @Test
  void everyWayToChangeAnImageIsReviewed() {
    via.send(DEPLOYMENT.formatted("ways"), "create").ok();
    List<Function<String, Shell.Result>> ways =
        List.of(
            image -> via.kubectl("set", "image", "deployment/@ways", "main=" + image),
            image ->
                via.kubectl(
                    "patch",
                    "deployment/@ways",
                    "--type=merge",
                    "-p",
                    "spec: {template: {spec: {containers: [{name: main, image: '%s'}]}}}"
                        .formatted(image)),
            image ->
                via.kubectl(
                    "patch",
                    "deployment/@ways",
                    "--type=json",
                    "-p",
                    "[{op: replace, path: /spec/template/spec/containers/0/image, value: '%s'}]"
                        .formatted(image)),
            image ->
                via.send(DEPLOYMENT.formatted("ways").replace("busybox:1.35", image), "replace"),
            image ->
                via.send(
                    DEPLOYMENT.formatted("ways").replace("busybox:1.35", image),
                    "apply",
                    "--server-side",
                    "--force-conflicts"));
    for (var way : ways) {
      assertThat(way.apply("quay.io/x:1").refused()).contains(DENIED);
      way.apply("docker.io/library/busybox:1.35").ok();
      assertMutatedOnce(via.get("deployment/@ways"));
    }
    via.kubectl("rollout", "restart", "deployment/@ways").ok();
    assertMutatedOnce(via.get("deployment/@ways"));
  }

  @Test
  void anUpdateInProtobufIsReviewedAndAnsweredInKind() throws Exception {
    String type = "application/vnd.kubernetes.protobuf";
    String path = via.named("/api/v1/namespaces/" + Unreviewed.NAMESPACE + "/pods/@put");
    via.direct(POD.formatted("put").replace("busybox:1.35", "quay.io/xy:1"), "create", "-f", "-")
        .ok();
    ApiClient client = ApiClient.of(via.proxy.kubeconfig());
    String stored =
        new String(client.send("GET", path, type, new byte[0]).body(), StandardCharsets.ISO_8859_1);
    // Images of one length, so that the message's framing still holds.
    Function<String, byte[]> with =
        image -> stored.replace("quay.io/xy:1", image).getBytes(StandardCharsets.ISO_8859_1);
    assertThat(client.send("PUT", path, type, with.apply("quay.io/xy:2")).body())
        .asString()
        .contains("ImagePolicy/mirror");
    assertThat(client.send("PUT", path, type, with.apply("busybox:1.35")).body())
        .asString()
        .startsWith("k8s")
        .contains(Unreviewed.MIRROR + "busybox:1.35");
    assertThat(client.send("PUT", path, type, with.apply("busybox:1.36")).statusCode())
        .isEqualTo(409);
  }

  @Test
  void denialsAndWarningsReadAsTheServersOwnAndLeaveEvents() throws IOException {
    assertThat(
            via.kubectl("create", "job", "@dry", "--image=quay.io/x:1", "--dry-run=server")
                .refused())
        .contains(DENIED);
    assertThat(
            via.send(
                    JOB.formatted("denied").replace("busybox:1.35", "quay.io/x:1"),
                    "apply",
                    "--server-side")
                .refused())
        .startsWith(
            "Error from server (Forbidden): Podwright's proxy denied the request: " + DENIED);
    TestCluster.eventually(
        () ->
            assertThat(via.denials("@denied"))
                .singleElement()
                .satisfies(
                    event ->
                        assertThat(Json.text(event, "message"))
                            .contains("from admin was denied by ImagePolicy/mirror")));
    assertThat(via.denials("@dry")).isEmpty();
    assertThat(via.proxy.output()).contains("\"decision\":\"denied\"");
    Shell.Result warned =
        via.kubectl(
            "create", "job", "@warned", "--image=busybox:latest", "--dry-run=server", "--", "true");
    warned.ok();
    TestCluster.eventually(
        () ->
            assertThat(via.proxy.output())
                .contains("\"decision\":\"warned\"", "\"level\":\"changed\""));
    assertThat(warned.err())
        .startsWith("Warning: ImagePolicy/no-latest: spec.template.spec.containers[0].image: \"");
  }

  @Test
  void aWorkloadThatBreaksThePolicyCanStillBeLabelledScaledAndReleased() {
    String old =
        DEPLOYMENT
            .formatted("old")
            .replace("busybox:1.35", "quay.io/x:1")
            .replace("{name: @old}", "{name: @old, finalizers: [podwright.test/held]}");
    via.direct(old, "apply", "--server-side", "-f", "-").ok();
    JsonNode template = via.get("deployment/@old").at("/spec/template");
    via.send(old, "apply", "--server-side").ok();
    via.kubectl("label", "deployment/@old", "a=b").ok();
    via.kubectl("scale", "deployment/@old", "--replicas=0").ok();
    via.kubectl(
            "patch",
            "deployment/@old",
            "--type=json",
            "-p",
            "[{op: remove, path: /metadata/finalizers}]")
        .ok();
    assertThat(via.get("deployment/@old").at("/spec/template")).isEqualTo(template);
  }

  @Test
  void aStrategicPatchComesOutAsTheApiServersDoes() {
    via.direct(
            """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: @free, ownerReferences: []}
        spec:
          replicas: 0
          selector: {matchLabels: {free: 'yes'}}
          template:
            metadata: {labels: {free: 'yes', a: b}, finalizers: [a.test/a, a.test/b]}
            spec:
              tolerations: [{key: a, operator: Exists}]
              volumes: [{name: v, emptyDir: {}}, {name: w, emptyDir: {}}]
              containers:
              - {name: a, image: a, args: [a], ports: [{containerPort: 1}], volumeMounts: [{name: v, mountPath: /v}]}
              - {name: b, image: b, env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]}
              - {name: c, image: c}
        """,
            "create",
            "-f",
            "-")
        .ok();
    for (String patch :
        List.of(
            "spec: {containers: [{name: new, image: i}, {name: c, image: i}, {name: a, args: [b], ports: [{containerPort: 2}]}]}",
            "spec: {containers: [{name: b, env: [{name: B, $patch: delete}, {name: D, value: d}, {name: A, value: null}]}]}",
            "spec: {$setElementOrder/containers: [{name: c}, {name: a}], tolerations: [{key: b, operator: Exists}]}",
            "spec: {$setElementOrder/containers: [{name: a}, {name: new}, {name: c}], containers: [{name: new, image: i}]}",
            "spec: {containers: [{$patch: replace}, {name: z, image: z}]}",
            "spec: {volumes: [{name: w, $retainKeys: [name, secret], secret: {secretName: s}}], containers: [{name: a, volumeMounts: [{name: v, mountPath: /w}]}]}",
            "metadata: {labels: {$patch: replace, free: 'yes'}, finalizers: [a.test/c], $deleteFromPrimitiveList/finalizers: [a.test/a]}")) {
      String[] command = {
        "patch",
        "deployment/@free",
        "--dry-run=server",
        "-o",
        "jsonpath={.spec}",
        "-p",
        "spec: {template: {" + patch + "}}"
      };
      assertThat(via.kubectl(command).ok()).as(patch).isEqualTo(via.direct("", command).ok());
    }
  }

  @Test
  void aUserWithOnlyANamespaceSignsInWithAPlugin() throws IOException {
    via.direct("", "create", "serviceaccount", "@user").ok();
    via.direct("", "create", "role", "@user", "--verb=create", "--resource=jobs").ok();
    via.direct(
            "",
            "create",
            "rolebinding",
            "@user",
            "--role=@user",
            "--serviceaccount=" + Unreviewed.NAMESPACE + ":@user")
        .ok();
    String token = via.direct("", "create", "token", "@user").ok().strip();
    Path credential =
        Files.writeString(
            folder.resolve("credential"), "{\"status\": {\"token\": \"" + token + "\"}}");
    Path config =
        Unreviewed.config(
            via.cluster,
            folder.resolve("user.json"),
            Json.object(),
            Yaml.object("exec: {command: cat, args: ['" + credential + "']}"));
    String policy =
        Yaml.imagePolicy(
            "labelled",
            "allow: [mcr.microsoft.com]\nmatch: {namespaceSelector: {matchExpressions: [{key: exempt, operator: DoesNotExist}]}}");
    try (var proxy = Unreviewed.start(via.cluster, folder.resolve("user"), policy, config)) {
      Function<String, String> submit =
          name ->
              Shell.run(
                      via.command(
                          proxy.kubeconfig(),
                          "kubectl",
                          "create",
                          "job",
                          name,
                          "--image=quay.io/x:1"),
                      "")
                  .refused();
      assertThat(submit.apply("@blind"))
          .contains(
              "has labels that decide which policies apply", "you may not get this Namespace");

      via.direct(
              "",
              "create",
              "rolebinding",
              "@edit",
              "--clusterrole=edit",
              "--serviceaccount=" + Unreviewed.NAMESPACE + ":@user")
          .ok();
      TestCluster.eventually(
          () -> assertThat(submit.apply("@sighted")).contains("ImagePolicy/labelled"));
      TestCluster.eventually(
          () ->
              assertThat(via.denials("@sighted"))
                  .anySatisfy(
                      event ->
                          assertThat(Json.text(event, "message"))
                              .contains(via.named(":@user was denied by ImagePolicy/labelled"))));
      assertThat(proxy.output()).doesNotContain(token).doesNotContain("Cannot write an Event");
    }
  }

  @Test
  void discoveryAndLargeAnswersAreTheServersOwn() {
    for (String path : List.of("/version", "/api/v1", "/openapi/v3/api/v1")) {
      assertThat(
              via.kubectl("get", "--raw", path)
                  .ok()
                  .equals(via.direct("", "get", "--raw", path).ok()))
          .as(path)
          .isTrue();
    }
  }
}

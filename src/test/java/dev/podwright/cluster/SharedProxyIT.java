package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The chart's proxy, with the cluster's own policies, and the webhook behind it. */
class SharedProxyIT extends InNamespace {
  @TempDir Path folder;

  @Test
  void callersKeepTheirOwnRightsAndNothingIsInjectedTwice() throws IOException {
    cluster.requireTestbed();
    applyPolicies(hook("h", "true", ""));
    applyPolicies(mirrorPolicy());
    kubectl(
            "create",
            "rolebinding",
            "edit",
            "--clusterrole=edit",
            "--serviceaccount=" + namespace + ":default")
        .ok();
    String address =
        "https://"
            + cluster.pushRegistry()
            + ":"
            + cluster
                .get("-n", TestCluster.SYSTEM, "service/podwright-proxy")
                .at("/spec/ports/0/nodePort");
    String config =
        "--kubeconfig="
            + Unreviewed.config(
                cluster,
                folder.resolve("config"),
                Json.object().put("server", address),
                Json.object().put("token", kubectl("create", "token", "default").ok().strip()));
    TestCluster.eventually(
        () -> assertThat(kubectl(config, "auth", "whoami").ok()).contains(namespace + ":default"));
    assertThat(kubectl(config, "get", "imagepolicies").refused()).contains("(Forbidden)");
    assertThat(kubectl(config, "--token=invalid", "get", "pods").refused()).contains("logged in");

    // The wait for policies does not cover the proxy.
    TestCluster.eventually(
        () ->
            assertThat(
                    send(Yaml.podOf("quay.io/x:1"), config, "create", "--dry-run=server").refused())
                .contains("Podwright's proxy denied"));
    assertThat(send(Yaml.podOf("quay.io/x:1"), config, "create").refused())
        .contains("Podwright's proxy denied the request: ImagePolicy/" + policyName("mirror"));
    TestCluster.eventually(
        () ->
            assertThat(denialEvents())
                .singleElement()
                .satisfies(
                    event -> {
                      assertThat(Json.text(event, "reportingComponent"))
                          .isEqualTo("podwright.dev/proxy");
                      assertThat(Json.text(event, "message"))
                          .contains(namespace + ":default was denied");
                    }));

    ObjectNode job = Yaml.workload("Job", shellPod("echo ran"));
    send(job, config, "apply", "--server-side").ok();
    send(job, config, "apply", "--server-side").ok();
    kubectl(config, "wait", "jobs", "--all", "--for=condition=Complete", "--timeout=100s").ok();
    JsonNode pod = get("pods").at("/items/0");
    assertThat(pod.at("/spec/initContainers")).hasSize(1);
    assertThat(Json.strings(pod.at("/spec/containers/0/command")))
        .containsOnlyOnce("/podwright/start.sh");
    assertThat(kubectl(config, "logs", Meta.name(pod)).ok()).endsWith("ran\n");

    // The webhook leaves a Deployment's containers alone, so these are the proxy's changes.
    kubectl(config, "create", "deployment", "d", "--replicas=0", "--image=" + images.shell()).ok();
    assertThat(get("deployment/d").at("/spec/template/spec/initContainers")).hasSize(1);
  }
}

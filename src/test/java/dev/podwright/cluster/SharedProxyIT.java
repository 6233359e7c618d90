package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.pem.Pem;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Secrets;
import dev.podwright.support.Yaml;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The chart's proxy, with the cluster's own policies, and the webhook behind it. */
class SharedProxyIT extends OnInstallation {
  @TempDir Path folder;

  @AfterEach
  void removeTheProxy() {
    if (cluster != null && cluster.isDisposable()) {
      install();
      system("delete", "secret", "proxy-tls", "--ignore-not-found").ok();
    }
  }

  @Test
  void callersKeepTheirOwnRightsAndNothingIsInjectedTwice() throws IOException {
    Identity authority = Issuer.authority(Instant.now());
    Identity serving = Issuer.serving(authority, List.of("proxy.test"), Instant.now());
    system(
            "create",
            "secret",
            "tls",
            "proxy-tls",
            "--cert=" + Files.writeString(folder.resolve("crt"), Pem.of(serving.chain())),
            "--key=" + Files.writeString(folder.resolve("key"), Pem.of(serving.key())))
        .ok();
    install(
        "--set=proxy.enabled=true,proxy.replicas=1,proxy.tlsSecret=proxy-tls,proxy.service.type=NodePort");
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
                Json.object()
                    .put("server", address)
                    .put("tls-server-name", "proxy.test")
                    .put("certificate-authority-data", Secrets.encode(Pem.of(authority.chain()))),
                Json.object().put("token", kubectl("create", "token", "default").ok().strip()));
    TestCluster.eventually(
        () -> assertThat(kubectl(config, "auth", "whoami").ok()).contains(namespace + ":default"));
    assertThat(kubectl(config, "get", "imagepolicies").refused()).contains("(Forbidden)");
    assertThat(kubectl(config, "--token=invalid", "get", "pods").refused()).contains("logged in");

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

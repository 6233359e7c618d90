package dev.podwright.cluster;

import static com.github.tomakehurst.wiremock.client.WireMock.absent;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.unauthorized;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.pem.Pem;
import dev.podwright.k8s.client.Secrets;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Needs;
import dev.podwright.support.Yaml;
import dev.podwright.tls.CertificateSet;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ChartIT extends OnInstallation {
  private static final String QUICK = "--set=replicas=1,webhook.shutdownDelaySeconds=0";

  private boolean may(String verb, String resource, String in) {
    return cluster
            .kubectl(
                "auth",
                "can-i",
                verb,
                resource,
                "-n",
                in,
                "--as=system:serviceaccount:" + TestCluster.SYSTEM + ":podwright-webhook")
            .status()
        == 0;
  }

  @Test
  void theDefaultsAreTwoNonRootReplicasWithABudgetAndFewRights() {
    assertThat(cluster.replicas()).hasSize(2);
    TestCluster.eventually(
        () ->
            assertThat(
                    cluster
                        .get("-n", TestCluster.SYSTEM, "pdb/podwright")
                        .at("/status/disruptionsAllowed")
                        .intValue())
                .isOne());
    assertThat(system("exec", "deployment/podwright", "--", "busybox", "id", "-u").ok())
        .isEqualTo("65532\n");
    assertThat(system("exec", "deployment/podwright", "--", "busybox", "cat", "/proc/1/maps").ok())
        .as("native TLS, which is silently left out where it cannot be loaded")
        .contains("libnetty_tcnative");
    assertThat(may("get", "secrets", namespace)).isTrue();
    assertThat(
            Stream.of(
                "list secrets",
                "create secrets",
                "patch secrets",
                "get pods",
                "create pods",
                "patch imagepolicies",
                "patch mutatingwebhookconfigurations/other",
                "create validatingwebhookconfigurations"))
        .noneMatch(right -> may(right.split(" ", 2)[0], right.split(" ", 2)[1], namespace));
  }

  /** Code that was compiled for the build machine's CPU can crash on a node's. */
  @Test
  void theImagesClassCacheHoldsNoMachineCode() {
    Needs.optional(
        system("exec", "deployment/podwright", "--", "busybox", "ls", "/opt/podwright")
            .ok()
            .contains("classes.aot"),
        "The image has a class cache only when it is built with Java 25 or newer.");
    assertThat(
            system(
                    "exec",
                    "deployment/podwright",
                    "--",
                    "/opt/podwright/java/bin/java",
                    "@/opt/podwright/jvm.options",
                    "@/opt/podwright/server.options",
                    "-XX:+AOTAdapterCaching",
                    "-Xlog:aot+codecache+init",
                    "-cp",
                    "/opt/podwright/podwright.jar",
                    "--version")
                .ok())
        .contains("AOT Code Cache is empty");
  }

  @Test
  @OnControlPlane
  void valuesConfinePullSecretsAndLeaveJobsToTheirPods() {
    try (var registry = new FakeRegistry()) {
      String other = namespace + "-other";
      createNamespace(other);
      registry.serveImage("private", "1", "/run");
      registry.stubFor(
          any(anyUrl())
              .withHeader("Authorization", absent())
              .willReturn(unauthorized().withHeader("WWW-Authenticate", "Basic realm=test")));
      String endpoint =
          "--set-json=registries.private\\.registry\\.test={\"endpoint\": \""
              + registry.url()
              + "\"}";
      ObjectNode pod =
          pod(
              "imagePullSecrets: [{name: key}]\ncontainers: [{name: main, image: 'private.registry.test/private:1'}]");
      for (String in : List.of(namespace, other)) {
        cluster
            .kubectl(
                "-n",
                in,
                "create",
                "secret",
                "docker-registry",
                "key",
                "--docker-server=private.registry.test",
                "--docker-username=tester",
                "--docker-password=correct-horse")
            .ok();
      }
      applyPolicies(mirrorPolicy().replace("allow: [", "allow: [private.registry.test, "));
      install(
          endpoint, "--set=pullSecrets.namespaces={" + namespace + "},webhook.mutateJobs=false");
      assertThat(List.of(may("get", "secrets", namespace), may("get", "secrets", other)))
          .containsExactly(true, false);
      assertThat(Yaml.image(dryRun(pod))).contains("@sha256:");
      assertThat(send(pod, "create", "--namespace=" + other).refused())
          .contains("Podwright is set not to read pull secrets in this namespace");
      Function<String, ObjectNode> job =
          image ->
              Yaml.workload(
                  "Job", pod("containers: [{name: main, image: " + image + ", command: [x]}]"));
      assertThat(dryRun(job.apply("old.test/x")).toString()).doesNotContain("podwright");
      assertThat(send(job.apply("q.test/x"), "create").refused())
          .contains("is not from an allowed source");

      install(endpoint, "--set=pullSecrets.enabled=false");
      assertThat(may("get", "secrets", namespace)).isFalse();
      assertThat(send(pod, "create").refused())
          .contains("Podwright is set not to read pull secrets");
    }
  }

  @Test
  void anUninstallLeavesWhatUsersStoredAndThePlainManifestsInstallToo(@TempDir Path copy)
      throws IOException {
    String image = Yaml.image(cluster.get("-n", TestCluster.SYSTEM, "deployment/podwright"));
    String kinds =
        "leases,priorityclasses,deployments,services,secrets,configmaps,serviceaccounts,pdb,resourcequotas,roles,rolebindings,clusterroles,clusterrolebindings,mutatingwebhookconfigurations,validatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings,pods";
    Storage storage = Storage.create(this, "ReadWriteMany");
    String digest = storage.place(Storage.tree("a", "1"));
    storage.declare("code", digest, "{upload: {}}");
    cluster
        .kubectl(
            "-n",
            "podwright-prepull",
            "create",
            "secret",
            "generic",
            namespace,
            "--from-literal=a=b")
        .ok();
    try {
      // The install guide's upgrade step, which must not stand in the way of a later install.
      cluster
          .kubectl(
              "apply",
              "--server-side",
              "--force-conflicts",
              "--field-manager=helm",
              "-f",
              CHART + "/crds")
          .ok();
      cluster.helm("uninstall", "podwright", "--wait").ok();
      TestCluster.eventually(
          () -> assertThat(system("get", kinds, "-o", "name").ok()).doesNotContain("podwright"));
      assertThat(dryRun(Yaml.podOf("q.test/x")).toString()).doesNotContain("podwright");
      assertThat(get("imagepolicy/" + policyName("mirror")).has("spec")).isTrue();
      assertThat(get("sourcebundle/code").has("spec")).isTrue();
      assertThat(storage.file(digest)).isNotEmptyFile();
      assertThat(cluster.api().get("podwright-prepull", "secret/" + namespace).has("data"))
          .isTrue();
      assertThat(get("namespace/podwright-node-health").at("/status/phase").stringValue())
          .isEqualTo("Active");

      for (String file : List.of("namespace.yaml", "manifests.yaml", "kustomization.yaml")) {
        Files.writeString(
            copy.resolve(file),
            Files.readString(Path.of("webhook", file))
                .replace(
                    "newName: registry.example.com/podwright",
                    "newName: " + image.replace(":", "\n  newTag: '") + "'"));
      }
      cluster.kubectl("apply", "-k", copy.toString()).ok();
      awaitSettled();
      assertThat(dryRun(Yaml.podOf("old.test/x")).at("/spec/initContainers/0/image").stringValue())
          .isEqualTo(image);
    } finally {
      // All that the plain manifests made, less the CRDs, which hold the policies.
      cluster
          .tool(
              "kubectl",
              cluster.helm("template", "podwright", CHART).ok(),
              List.of("delete", "--ignore-not-found", "--timeout=2m", "-f", "-"))
          .ok();
      install();
    }
  }

  /** cert-manager's own controllers do not run here, so the test does what they would. */
  @Test
  void certManagersCrdsAcceptTheManifestsAndItsSecretIsServed() {
    Needs.corpus();
    cluster.crds.install("cert-manager.io/v1", "Issuer");
    cluster.crds.install("cert-manager.io/v1", "Certificate");
    assertThat(
            cluster
                .kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "certs")
                .ok()
                .lines())
        .hasSize(4);
    try {
      cluster
          .helm(
              "upgrade",
              "podwright",
              CHART,
              "-f",
              cluster.directory() + "/etc/values.yaml",
              QUICK,
              "--set=certManager.enabled=true")
          .ok();
      JsonNode request =
          cluster.get("-n", TestCluster.SYSTEM, "certificate/podwright-serving").get("spec");
      Identity authority = Issuer.authority(Instant.now());
      ObjectNode secret =
          Yaml.object(
              "{apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "
                  + Json.text(request, "secretName")
                  + "}}");
      new CertificateSet(
              authority,
              Issuer.serving(authority, Json.strings(request.get("dnsNames")), Instant.now()))
          .toSecret()
          .forEach(secret.putObject("stringData")::put);
      send(secret, "apply", "--namespace=" + TestCluster.SYSTEM).ok();
      for (String kind :
          List.of("mutatingwebhookconfiguration", "validatingwebhookconfiguration")) {
        ObjectNode configuration = (ObjectNode) cluster.get(kind, "podwright");
        assertThat(
                Json.text(
                    configuration, "metadata", "annotations", "cert-manager.io/inject-ca-from"))
            .isEqualTo(TestCluster.SYSTEM + "/podwright-serving");
        configuration
            .findValues("clientConfig")
            .forEach(
                client ->
                    ((ObjectNode) client)
                        .put("caBundle", Secrets.encode(Pem.of(authority.chain()))));
        send(configuration, "replace").ok();
      }
      awaitSettled();
      assertThat(may("patch", "mutatingwebhookconfigurations/podwright", namespace)).isFalse();
      Identity renewed =
          Issuer.serving(
              authority, Json.strings(request.get("dnsNames")), Instant.now().minusSeconds(3600));
      new CertificateSet(authority, renewed)
          .toSecret()
          .forEach(secret.putObject("stringData")::put);
      assertNoRequestFailsDuring(
          () -> {
            send(secret, "apply", "--namespace=" + TestCluster.SYSTEM).ok();
            TestCluster.eventually(
                () -> {
                  // The kubelet refreshes a pod's files when the pod changes, and otherwise once a
                  // minute.
                  system(
                          "annotate",
                          "pods",
                          "-l",
                          TestCluster.WEBHOOK,
                          "--overwrite",
                          "nudge=" + System.nanoTime())
                      .ok();
                  assertThat(cluster.metric("podwright_certificate_expiry"))
                      .containsOnly(
                          (double)
                              renewed.certificate().getNotAfter().toInstant().getEpochSecond());
                });
            assertThat(inParallel(80, i -> submit(Yaml.podOf("old.test/x")).toString()))
                .allMatch(pod -> pod.contains("--run=" + policyName("h")));
          });
    } finally {
      install();
      system("delete", "secret", "podwright-serving", "--ignore-not-found").ok();
    }
  }
}

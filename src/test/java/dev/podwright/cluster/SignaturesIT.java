package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.RunningProxy;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

class SignaturesIT extends OnCuratedImages {
  @TempDir Path folder;
  private Signer signer;

  @BeforeEach
  void makeAKey() {
    signer = new Signer(cluster, folder);
  }

  /** Each has a digest of its own. */
  private String push(String name) {
    return images.push(namespace + "/" + name, true, Map.of("name", namespace + name));
  }

  private String signedPolicy(String more) {
    return Yaml.imagePolicy(
        "signed",
        signer.verifying(cluster.registry() + "/podwright-test/" + namespace) + "\n" + more);
  }

  @Test
  void signedImagesRunByTheirDigestsAndNoOtherGetsIntoThePod() throws IOException {
    List<String> names = List.of("two", "three", "mcr");
    List<String> signed = names.stream().map(this::push).toList();
    signer.cosign(2, namespace + "/two");
    signer.cosign(3, namespace + "/three");
    signer.signLikeMcr(namespace + "/mcr");
    String unsigned = push("unsigned");
    String foreign = push("foreign");
    new Signer(cluster, Files.createDirectory(folder.resolve("other")))
        .cosign(3, namespace + "/foreign");
    applyPolicies(signedPolicy("message: Ask in the platform channel."));

    ObjectNode pod = pod("containers: []");
    for (int i = 0; i < names.size(); i++) {
      pod.withArray("/spec/containers")
          .addObject()
          .put("name", names.get(i))
          .put("image", signed.get(i))
          .set("command", Json.array(List.of("sleep", "600")));
    }
    send(pod, "create").ok();
    awaitPhase("p", "Running");
    TestCluster.eventually(
        () ->
            assertThat(get("pod/p").at("/status/containerStatuses").findValuesAsString("imageID"))
                .map(id -> id.substring(id.indexOf('@') + 1))
                .containsExactlyInAnyOrderElementsOf(
                    names.stream().map(name -> images.digest(namespace + "/" + name)).toList()));

    assertThat(kubectl("debug", "p", "--profile=general", "--image=" + unsigned).refused())
        .contains(
            "spec.ephemeralContainers[0].image",
            "is unsigned: it has no Notation or cosign signature")
        .endsWith("Ask in the platform channel.\n");
    assertThat(kubectl("set", "image", "pod/p", "two=" + foreign).refused())
        .contains("has the wrong signer");
    kubectl("debug", "p", "--profile=general", "-c", "d", "--image=" + signed.get(1), "--", "true")
        .ok();
    assertThat(get("pod/p").at("/spec/ephemeralContainers/0/image").stringValue())
        .isEqualTo(signed.get(1) + "@" + images.digest(namespace + "/three"));
    if (cluster.isDisposable()) {
      applyPolicies(Yaml.imagePolicy("private", signer.verifying(ImagePolicyIT.PRIVATE)));
      assertThat(
              kubectl(
                      "run",
                      "q",
                      "--image=" + ImagePolicyIT.PRIVATE + Images.path(namespace + "/two"))
                  .refused())
          .contains("could not be verified, because", "refused access");
    }
  }

  @Test
  void aCuratedImageIsPulledOnlyOnceItIsSigned() {
    String image = push("curated");
    applyPolicies(signedPolicy(""));
    kubectl(
            "patch",
            "imagepolicy",
            policyName("signed"),
            "--type=merge",
            "-p={\"spec\":{\"match\":null}}")
        .ok();
    cluster.awaitPolicies();
    curate("c", "image: '" + image + "'\nrefreshInterval: 10s");
    assertThat(awaitStatus("c", "reason", "PolicyDenied").toString()).contains("is unsigned");
    assertThat(cluster.kubectl("-n", PREPULL, "get", daemonSet("c")).refused())
        .contains("NotFound");

    signer.cosign(3, namespace + "/curated");
    assertThat(Json.text(awaitStatus("c", "nodes", cluster.allNodes()), "digest"))
        .isEqualTo(images.digest(namespace + "/curated"));
  }

  @Test
  @OnControlPlane
  void aRolloutFromAuditToEnforceWithAMirrorThatLacksTheSignatures() throws IOException {
    push("source/app");
    signer.signLikeMcr(namespace + "/source/app");
    signer.copy(namespace + "/source/app", namespace + "/mirror/app");
    String mirrored = images.reference(namespace + "/mirror/app");
    kubectl("create", "deployment", "mirrored", "--replicas=0", "--image=" + mirrored).ok();
    kubectl("create", "deployment", "unsigned", "--replicas=0", "--image=" + push("unsigned")).ok();
    applyPolicies(signedPolicy("mode: Audit"));
    awaitCounts("2 0 0");

    String base = cluster.registry() + "/podwright-test/" + namespace;
    String withSource =
        "}, signatureSource: {from: " + base + "/mirror, to: " + base + "/source}}]";
    applyPolicies(signedPolicy("mode: Audit").replace("}}]", withSource));
    awaitCounts("1 1 0");
    Path registries =
        Files.writeString(
            folder.resolve("registries.yaml"),
            "registries: {'*': " + cluster.registrySettings() + "}");
    assertThat(
            cluster
                .podwright(
                    "",
                    List.of(
                        "check",
                        "--cluster",
                        "-n",
                        namespace,
                        "--lookup",
                        "--registries=" + registries,
                        "-o=summary"))
                .ok())
        .contains(
            "/mirrored: admitted unchanged; would be changed by ImagePolicy/"
                + policyName("signed")
                + "\n",
            "/unsigned: admitted unchanged; would be denied by ImagePolicy/"
                + policyName("signed"));

    Shell.Result saved =
        send(
            confined(signedPolicy("").replace("}}]", withSource)),
            "apply",
            "--server-side",
            "--field-manager=test");
    assertThat(saved.err())
        .contains("by the last scan, 1 running workload could no longer replace its pods");
    cluster.awaitPolicies();
    assertThat(Yaml.image(dryRun(Yaml.podOf(mirrored))))
        .isEqualTo(mirrored + "@" + images.digest(namespace + "/source/app"));
  }

  private void awaitCounts(String deniedChangedAndNotChecked) {
    TestCluster.eventually(
        () ->
            assertThat(
                    kubectl(
                            "get",
                            "imagepolicy",
                            policyName("signed"),
                            "-o=jsonpath={.status.wouldDeny} {.status.wouldChange} {.status.notChecked}")
                        .ok())
                .isEqualTo(deniedChangedAndNotChecked));
  }

  @Test
  @OnControlPlane
  void theProxyVerifiesToo() throws IOException {
    String signed = push("signed");
    signer.cosign(2, namespace + "/signed");
    String unsigned = push("unsigned");
    try (RunningProxy proxy =
        Unreviewed.start(
            cluster,
            folder.resolve("proxy"),
            signedPolicy(""),
            Unreviewed.adminConfig(cluster, folder))) {
      Function<String, Shell.Result> run =
          image ->
              kubectl(
                  "run",
                  "p",
                  "--image=" + image,
                  "--dry-run=server",
                  "-o=json",
                  "--kubeconfig=" + proxy.kubeconfig());
      assertThat(run.apply(signed).ok())
          .contains(signed + "@" + images.digest(namespace + "/signed"));
      assertThat(run.apply(unsigned).refused()).contains("is unsigned");
    }
  }
}

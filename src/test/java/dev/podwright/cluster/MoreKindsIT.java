package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Operators;
import dev.podwright.support.Yaml;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** LeaderWorkerSet, RayService and Volcano's Job, with this test in the operators' place. */
@OnControlPlane
class MoreKindsIT extends InNamespace {
  private static final String TEMPLATE =
      "{spec: {containers: [{name: node, image: old.test/stock, command: [x]}]}}";
  private static final String LWS_NAME = "leaderworkerset.sigs.k8s.io/name";

  private String digest;

  @BeforeEach
  void enforce() {
    digest = Storage.create(this, "ReadWriteMany").place(Storage.tree("a", "1"));
    applyPolicies(mirrorPolicy(), Yaml.policy("TrainerOverride", "t", "scope: AllNodes"));
  }

  /** Its templates are stored as they were written, and a forbidden image is refused at once. */
  private JsonNode submit(String apiVersion, String kind, String spec) {
    cluster.crds.install(apiVersion, kind);
    ObjectNode workload =
        Yaml.object(
            "{apiVersion: %s, kind: %s, metadata: {name: w}, spec: %s}"
                .formatted(apiVersion, kind, spec.replace("TEMPLATE", TEMPLATE)));
    assertThat(send(workload.toString().replace("old.test", "q.test"), "create").refused())
        .contains(".spec.containers[0].image: \"q.test/stock\" is not from an allowed source");
    Yaml.annotated(
        workload,
        "source-bundle",
        digest,
        "source-claim",
        "data",
        "trainer-image",
        "old.test/mine");
    JsonNode stored = applyTwice(workload);
    assertThat(stored.get("spec").toString())
        .contains("old.test/stock")
        .doesNotContain("podwright");
    return stored;
  }

  /** An operator applies its objects again and again, and that must change nothing. */
  private JsonNode applyTwice(JsonNode object) {
    JsonNode first =
        Json.MAPPER.readTree(send(object, "apply", "--server-side", "-o", "json").ok());
    JsonNode second =
        Json.MAPPER.readTree(send(object, "apply", "--server-side", "-o", "json").ok());
    assertThat(Meta.generation(second)).isEqualTo(Meta.generation(first));
    return second;
  }

  private void assertHasTheBundleAndTheImage(JsonNode pod) {
    assertThat(Yaml.image(pod)).isEqualTo(cluster.registry() + "/mine");
    assertThat(Json.strings(Yaml.helper(pod).get("args")))
        .contains("--bundle=" + digest, "--source=node");
  }

  @Test
  void aLeaderWorkerSetReachesLeadersAndTheWorkersThatALeaderPodOwns() {
    JsonNode owner =
        submit(
            "leaderworkerset.x-k8s.io/v1",
            "LeaderWorkerSet",
            "{leaderWorkerTemplate: {size: 2, leaderTemplate: TEMPLATE, workerTemplate: TEMPLATE}}");
    for (String name : List.of("w", "w-0")) {
      ObjectNode set = Operators.owned("apps/v1", "StatefulSet", name, owner);
      Meta.setLabel(set, LWS_NAME, "w");
      ObjectNode template = Yaml.object(TEMPLATE);
      Meta.setLabel(template, LWS_NAME, "w");
      Meta.setLabel(template, "set", name);
      set.putObject("spec").put("serviceName", "w").set("template", template);
      set.withObject("/spec/selector/matchLabels").put("set", name);
      assertThat(applyTwice(set).get("spec").toString()).doesNotContain("podwright");
      TestCluster.eventually(() -> assertHasTheBundleAndTheImage(get("pod/" + name + "-0")));
      owner = get("pod/" + name + "-0");
    }
  }

  @Test
  void aRayServiceReachesThePodsOfItsCluster() {
    cluster.crds.install("ray.io/v1", "RayCluster");
    JsonNode service =
        submit(
            "ray.io/v1",
            "RayService",
            "{rayClusterConfig: {headGroupSpec: {template: TEMPLATE}, workerGroupSpecs: [{groupName: g, template: TEMPLATE}]}}");
    JsonNode ray =
        applyTwice(
            Operators.owned("ray.io/v1", "RayCluster", "w-abcde", service)
                .set("spec", service.at("/spec/rayClusterConfig")));
    assertThat(ray.get("spec").toString()).doesNotContain("podwright");
    List.of("head", "worker")
        .forEach(
            type ->
                assertHasTheBundleAndTheImage(dryRun(Operators.rayPod(ray, type, "ray start"))));
  }

  @Test
  void volcanosJobIsNotTakenForKubernetesOwn() {
    JsonNode job =
        submit(
            "batch.volcano.sh/v1alpha1",
            "Job",
            "{tasks: [{name: a, replicas: 2, template: TEMPLATE}]}");
    assertThat(job.at("/metadata/annotations").toString())
        .as("the record of its bundle")
        .contains("claimName");
    assertHasTheBundleAndTheImage(dryRun(Operators.pod(job, "/spec/tasks/0/template")));
  }
}

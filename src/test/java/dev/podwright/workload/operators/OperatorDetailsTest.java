package dev.podwright.workload.operators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Stage;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Operators;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A review of an operator's workload must foresee what the operator makes of it. */
class OperatorDetailsTest {
  private static final String HOOK = Yaml.hook("h", "script: 'true'");
  private static final String MIRROR = "allow: [a.io]\nrewrite: [{from: old.io, to: a.io}]";

  @Test
  void rayLeavesACommandAloneWhenTheWorkloadItselfSaysSo() {
    ObjectNode job = Operators.rayJob("a.io/x");
    Meta.setAnnotation(job, "ray.io/overwrite-container-cmd", "True");
    job.findValues("containers")
        .forEach(
            list ->
                ((ObjectNode) list.get(0)).set("command", Json.array(List.of("sh", "-c", "a b"))));
    assertThat(
            Reviews.under(HOOK)
                .review(Stage.OFFLINE, null, job)
                .admitted()
                .findValues("containers"))
        .hasSize(2)
        .allSatisfy(
            list ->
                assertThat(Json.strings(list.at("/0/command")))
                    .startsWith("/podwright/bin/bash")
                    .endsWith("sh", "-c", "a b"));
  }

  private static ObjectNode withAutoscaler(String image) {
    ObjectNode job = Operators.rayJob("a.io/x");
    job.withObject("/spec/rayClusterSpec/autoscalerOptions").put("image", image);
    return job;
  }

  @Test
  void raysAutoscalerImageIsJudgedAndRewrittenLikeAnyOther() {
    Reviews reviews = Reviews.under(Yaml.imagePolicy("p", MIRROR));
    String denial =
        "spec.rayClusterSpec.autoscalerOptions.image: \"q.io/y\" is not from an allowed source";
    assertThat(reviews.review(Stage.OFFLINE, null, withAutoscaler("q.io/y")).denials())
        .singleElement()
        .asString()
        .contains(denial);
    assertThat(
            reviews
                .review(Stage.VALIDATE, withAutoscaler("a.io/y"), withAutoscaler("q.io/y"))
                .denials())
        .singleElement()
        .asString()
        .contains(denial);
    assertThat(
            reviews
                .review(Stage.OFFLINE, null, withAutoscaler("old.io/y"))
                .admitted()
                .findValue("autoscalerOptions")
                .get("image")
                .stringValue())
        .isEqualTo("a.io/y");

    Reviews.Outcome warned =
        Reviews.under(Yaml.imagePolicy("p", "mode: Warn\n" + MIRROR))
            .review(Stage.OFFLINE, null, withAutoscaler("old.io/y"));
    assertThat(warned.admitted()).isEqualTo(withAutoscaler("old.io/y"));
    assertThat(warned.warnings())
        .singleElement()
        .asString()
        .contains("would be rewritten to a.io/y");
  }

  @ParameterizedTest
  @CsvSource({"v1,sleep 365d", "v2beta1,/usr/sbin/sshd -De"})
  void anMpiWorkerKeepsTheCommandThatItsOperatorWouldGiveIt(String version, String command) {
    ObjectNode job =
        Yaml.object(
            "{apiVersion: kubeflow.org/"
                + version
                + ", kind: MPIJob, metadata: {name: m}, spec: {mpiReplicaSpecs: {Worker: {template: {spec: {containers: [{name: w, image: a.io/x}]}}}}}}");
    JsonNode worker =
        Reviews.under(HOOK)
            .review(Stage.OFFLINE, null, job)
            .admitted()
            .findValue("containers")
            .get(0);
    assertThat(String.join(" ", Json.strings(worker.get("command"))))
        .endsWith("start.sh w " + command);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void resourcesPerNodeAreMergedAndReachWorkersOnlyWhenTheLauncherIsANode(boolean launcherIsNode) {
    ObjectNode runtime = Operators.mpiRuntime("a.io/x");
    runtime.withObject("/spec/mlPolicy/mpi").put("runLauncherAsNode", launcherIsNode);
    runtime
        .findValues("containers")
        .forEach(
            list ->
                list.get(0).withObject("/resources/limits").put("cpu", "1").put("memory", "1Gi"));
    assertThat(
            TrainJobPods.of(
                    Operators.trainJob("{resourcesPerNode: {limits: {cpu: '8'}}}"),
                    Optional.of(runtime))
                .pods())
        .extracting(pod -> pod.spec().at("/containers/0/resources/limits"))
        .extracting(limits -> Json.text(limits, "cpu") + " " + Json.text(limits, "memory"))
        .containsExactly("1 1Gi", launcherIsNode ? "8 1Gi" : "1 1Gi", "8 1Gi");
  }

  @Test
  void aLeaderWorkerSetsSizeCountsItsLeader() {
    String template = "{spec: {containers: [{name: c, image: x}]}}";
    ObjectNode set =
        Yaml.object(
            "spec: {replicas: 3, leaderWorkerTemplate: {size: 4, leaderTemplate: %1$s, workerTemplate: %1$s}}"
                .formatted(template));
    assertThat(WorkloadKinds.LEADER_WORKER_SET.templates(set))
        .extracting(PodTemplate::podsAtOnce)
        .containsExactly(3.0, 9.0);
    set.withObject("/spec/leaderWorkerTemplate").remove("leaderTemplate");
    assertThat(WorkloadKinds.LEADER_WORKER_SET.templates(set))
        .extracting(PodTemplate::podsAtOnce)
        .containsExactly(12.0);
  }
}

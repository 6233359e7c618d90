package dev.podwright.bundle.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.reconcile.EventRecorder;
import dev.podwright.reconcile.PlannedEvent;
import dev.podwright.support.RecordingApiServer;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class GatePlannerTest {
  private final ObjectNode bundle =
      Yaml.sourceBundle("code", Reviews.DIGEST, "{url: 'https://a.test/b'}");

  private ObjectNode gatedPod() {
    ObjectNode pod =
        Yaml.object("spec: {schedulingGates: [{name: other}, {name: " + BundleRef.GATE + "}]}");
    Meta.setAnnotation(pod, Annotations.SOURCE_BUNDLE, "code");
    Meta.setAnnotation(
        pod,
        Annotations.SOURCE_RECORDS,
        BundleRef.annotation(Map.of("code", BundleRef.of(bundle.get("spec")))));
    return pod;
  }

  private JsonNode in(String phase) {
    return bundle
        .deepCopy()
        .set("status", Json.object().put("phase", phase).put("message", "Why."));
  }

  private static List<GatePlanner.Action> plan(List<JsonNode> pods, JsonNode... bundles) {
    return GatePlanner.plan(new GatePlanner.Observed(List.of(bundles), pods, wanted -> List.of()));
  }

  @Test
  void aPodWaitsUntilAnyBundleForItsFileIsReady() {
    JsonNode pod = gatedPod();
    assertThat(plan(List.of(pod), in("Staging"), in("Failed"))).isEmpty();
    assertThat(plan(List.of(pod), in("Failed"), in("Ready")))
        .containsExactly(new GatePlanner.RemoveGate(pod));
  }

  @Test
  void podsWithoutTheGateAndDeletedPodsAreLeftAlone() {
    ObjectNode deleted = gatedPod();
    deleted.withObject("/metadata").put("deletionTimestamp", "2030-01-01T00:00:00Z");
    assertThat(plan(List.of(deleted, gatedPod().without("spec")), in("Ready"))).isEmpty();
  }

  @Test
  void aFailureIsReportedOnTwentyPodsAtMost() {
    assertThat(plan(Collections.nCopies(1000, gatedPod()), in("Failed")))
        .hasSize(20)
        .containsOnly(
            new GatePlanner.WarnPod(
                gatedPod(),
                PlannedEvent.warning(
                    "SourceBundleNotStaged", "The pod waits for SourceBundle code. Why.")));
  }

  @Test
  void aMissingBundleIsCreatedUnlessTheApiServerAlreadyHasIt() {
    List<JsonNode> pods = List.of(gatedPod());
    JsonNode onAnotherClaim = in("Ready");
    onAnotherClaim.withObject("/spec").put("claimName", "other");
    assertThat(plan(pods, onAnotherClaim))
        .containsExactly(new GatePlanner.CreateBundle(BundleRef.of(bundle.get("spec")), pods));
    assertThat(
            GatePlanner.plan(
                new GatePlanner.Observed(List.of(), pods, wanted -> List.of(in("Pending")))))
        .isEmpty();
  }

  @Test
  void aPodWhoseBundleNothingCanStageIsReleased() {
    bundle.withObject("/spec").remove("source");
    JsonNode upload = gatedPod();
    JsonNode unrecorded = gatedPod().without("metadata");
    assertThat(plan(List.of(upload, unrecorded)))
        .containsExactly(
            new GatePlanner.RemoveGate(upload), new GatePlanner.RemoveGate(unrecorded));
  }

  @Test
  void aPodIsReleasedWhenTheApiServerRefusesItsBundlesSpec() {
    var server = new RecordingApiServer();
    server.answer(request -> request.method().equals("POST") ? 422 : 200);
    ObjectNode pod = gatedPod();
    pod.withObject("/metadata").put("namespace", "ns").put("name", "p");
    new GateApplier(server.cluster(), new EventRecorder(server.cluster(), "test"))
        .reconcile("ns", List.of(), List.of(pod));
    assertThat(server.calls())
        .endsWith(
            "POST apis/podwright.dev/v1/namespaces/ns/sourcebundles",
            "PATCH api/v1/namespaces/ns/pods/p");
  }
}

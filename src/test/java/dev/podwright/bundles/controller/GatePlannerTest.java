package dev.podwright.bundles.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.support.RecordingApiServer;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKinds;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private record Answers(List<JsonNode> live, boolean replaced) implements GatePlanner.Queries {
    @Override
    public List<JsonNode> liveBundles(BundleRef file) {
      return live;
    }

    @Override
    public boolean wasReplaced(JsonNode pod, BundleRef file) {
      return replaced;
    }
  }

  private static GateApplier applier(RecordingApiServer server) {
    return new GateApplier(
        server.cluster(), WorkloadKinds.STANDARD, new EventRecorder(server.cluster(), "test"));
  }

  private JsonNode watchedPod(String name) {
    ObjectNode pod = gatedPod();
    pod.withObject("/metadata").put("namespace", "ns").put("name", name);
    return WatchedPods.trim(pod);
  }

  private JsonNode in(String phase) {
    return bundle
        .deepCopy()
        .set("status", Json.object().put("phase", phase).put("message", "Why."));
  }

  private static List<GatePlanner.Action> plan(List<JsonNode> pods, JsonNode... bundles) {
    return GatePlanner.plan(
        new GatePlanner.Observed(List.of(bundles), pods, Set.of(), new Answers(List.of(), false)));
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
                new GatePlanner.Observed(
                    List.of(), pods, Set.of(), new Answers(List.of(in("Pending")), false))))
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
    applier(server).reconcile("ns", "digest", List.of(), List.of(pod));
    assertThat(server.calls())
        .endsWith(
            "POST apis/podwright.dev/v1/namespaces/ns/sourcebundles",
            "PATCH api/v1/namespaces/ns/pods/p");
  }

  @Test
  void aBundleThatIsDeletedWhilePodsWaitDoesNotReturn() {
    var server = new RecordingApiServer();
    GateApplier applier = applier(server);
    List<JsonNode> pods = List.of(watchedPod("p"));
    applier.reconcile("ns", "digest", List.of(in("Staging")), pods);
    applier.reconcile("ns", "digest", List.of(), pods);
    assertThat(server.requests)
        .filteredOn(request -> !request.method().equals("GET"))
        .singleElement()
        .satisfies(
            request ->
                assertThat(Json.text(request.body(), "note"))
                    .contains("digest was fixed", "submit it again"));

    applier.reconcile("ns", "digest", List.of(), List.of());
    applier.reconcile("ns", "digest", List.of(), pods);
    assertThat(server.calls()).endsWith("POST apis/podwright.dev/v1/namespaces/ns/sourcebundles");
  }

  @Test
  void aReplacedBundleDoesNotReturnUnderANewLeader() {
    assertThat(
            GatePlanner.plan(
                new GatePlanner.Observed(
                    List.of(), List.of(gatedPod()), Set.of(), new Answers(List.of(), true))))
        .singleElement()
        .isInstanceOf(GatePlanner.WarnPod.class);
  }

  @Test
  void aPodThatCannotBePatchedHoldsUpNoOther() {
    var server = new RecordingApiServer();
    server.answer(request -> request.path().endsWith("/a") ? 403 : 200);
    assertThatThrownBy(
            () ->
                applier(server)
                    .reconcile(
                        "ns",
                        "digest",
                        List.of(in("Ready")),
                        List.of(watchedPod("a"), watchedPod("b"))))
        .hasMessageContaining("403");
    assertThat(server.calls()).endsWith("PATCH api/v1/namespaces/ns/pods/b");
  }
}

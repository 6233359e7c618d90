package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.CuratedImage;
import dev.podwright.api.CuratedImageSpec;
import dev.podwright.api.CuratedImageStatus;
import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.support.ReleasedStatus;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class PrepullPlannerTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final DigestStatus PINNED =
      new DigestStatus("a.io/x:1", "a.io/x:1", Reviews.DIGEST, "1 B", "", "");
  private static final Rollout OFF = Rollout.without(Rollout.OFF, "Off.");

  private final ObjectNode object =
      Yaml.object(
          "{metadata: {name: c, generation: 1, creationTimestamp: '"
              + START
              + "'}, spec: {image: 'a.io/x:1', prepull: {maxUnavailable: 2, nodeSelector: {pool: a}, tolerations: [{operator: Exists}]}}}");

  private final List<FailingPod> failingPods = new ArrayList<>();
  private final List<JsonNode> refusals = new ArrayList<>();
  private DigestStatus checked = PINNED;
  private List<String> holders = List.of();
  private int slots = 20;

  private ObjectNode set(DigestStatus digestStatus) {
    return new PrepullDaemonSet(
            new PrepullSettings(Reviews.helper(Reviews.HELPER), 1, List.of()),
            object,
            Json.MAPPER.treeToValue(object.get("spec"), CuratedImageSpec.class),
            digestStatus.pinned(),
            List.of())
        .build();
  }

  private ObjectNode counted(int wanted, int scheduled, int updated, int ready) {
    ObjectNode set = set(PINNED);
    set.putObject("status")
        .put("observedGeneration", 1)
        .put("desiredNumberScheduled", wanted)
        .put("currentNumberScheduled", scheduled)
        .put("updatedNumberScheduled", updated)
        .put("numberReady", ready);
    return set;
  }

  private static Optional<FailingPod> failing(String node, String reason, String message) {
    ObjectNode kept =
        FailingPod.trim(
            Yaml.object(
                "{spec: {nodeName: %s, containers: [{image: '%s'}]}, status: {initContainerStatuses: [{state: {waiting: {reason: %s, message: %s}}}]}}"
                    .formatted(node, PINNED.pinned(), reason, message)));
    return kept.isEmpty() ? Optional.empty() : Optional.of(FailingPod.ofTrimmed(kept));
  }

  private PrepullPlanner.Observed observed(JsonNode daemonSet) {
    var curated =
        Yaml.policies(Yaml.policy("CuratedImage", "c", object.get("spec").toString()))
            .ofType(CompiledCuratedImage.class)
            .get(0);
    return new PrepullPlanner.Observed(
        object,
        curated,
        new DigestRefresher.Result(checked, START),
        Optional.ofNullable(daemonSet),
        holders,
        failingPods,
        refusals,
        List.of(),
        START.plusSeconds(5));
  }

  private PrepullPlan plan(JsonNode daemonSet) {
    return PrepullPlanner.plan(
        observed(daemonSet), new PrepullSettings(Reviews.helper(Reviews.HELPER), slots, List.of()));
  }

  /** Stores the plan's status, and gives its Events' reasons. */
  private List<String> store(PrepullPlan plan) {
    object.set("status", Statuses.json(plan.status()));
    return plan.events().stream().map(PlannedEvent::reason).toList();
  }

  private PolicyStatus.Condition prepulled() {
    return PolicyStatus.Condition.find(PrepullPlanner.statusOf(object).conditions(), "Prepulled")
        .orElseThrow();
  }

  @Test
  void theDaemonSetIsCreatedUpdatedAndDeletedAndEachStepIsAnnouncedOnce() {
    assertThat(plan(null).action()).contains(new PrepullPlan.CreateDaemonSet(set(PINNED)));
    assertThat(store(PrepullPlanner.planAfterWrite(observed(null), counted(2, 0, 0, 0))))
        .containsExactly("Pinned");
    JsonNode done = counted(2, 2, 2, 2);
    assertThat(plan(done).action()).isEmpty();
    assertThat(store(plan(done))).containsExactly("Prepulled");
    assertThat(store(plan(done))).isEmpty();

    checked = new DigestStatus("a.io/x:1", "a.io/x:1", Reviews.OTHER_DIGEST, "1 B", "", "");
    assertThat(plan(done).action()).contains(new PrepullPlan.UpdateDaemonSet(set(checked)));

    checked = DigestStatus.none("a.io/x:1", "a.io/x:1").failed("PolicyDenied", "No.");
    assertThat(plan(done).action()).contains(new PrepullPlan.DeleteDaemonSet(done));
    assertThat(store(plan(done))).containsExactly("PolicyDenied");
  }

  @Test
  void podsArePinnedEvenWhenTheDaemonSetOrItsPodsAreRefused() {
    assertThat(store(PrepullPlanner.planAfterRefusal(observed(null), "no")))
        .containsExactly("Pinned", "DaemonSetRefused");
    assertThat(DigestStatus.of(object)).isEqualTo(PINNED);
    refusals.add(
        Json.object()
            .put("message", "Error creating: pods \"x-1\" is forbidden: exceeded quota: q"));
    assertThat(store(plan(counted(2, 0, 0, 0)))).containsExactly("QuotaExceeded");
    assertThat(prepulled().message()).endsWith("for 2 nodes: exceeded quota: q");
  }

  @Test
  void anInvalidSpecKeepsTheDigest() {
    store(plan(counted(2, 2, 2, 2)));
    CuratedImageStatus status =
        PrepullPlanner.unusable(object, List.of(new Problem("spec.image", "is wrong.")), START);
    assertThat(status.reason()).isEqualTo("Unusable");
    assertThat(status.digest()).isEqualTo(Reviews.DIGEST);
  }

  @Test
  void aReleasedStatusAndDaemonSetCauseNoWrite() {
    object.setAll(ReleasedStatus.object("curated-image"));
    checked = DigestStatus.of(object);
    failingPods.add(failing("n1", "ImagePullBackOff", "Back-off").orElseThrow());
    assertThat(plan(ReleasedStatus.object("prepull-daemonset")))
        .isEqualTo(
            new PrepullPlan(
                PrepullPlanner.statusOf(object),
                Optional.empty(),
                List.of(),
                Optional.of(START.plusSeconds(3600))));
  }

  @Test
  void theDaemonSetFollowsTheSpecAndKeepsItsSelector() {
    ObjectNode set = set(PINNED);
    assertThat(set.at("/spec/updateStrategy/rollingUpdate/maxUnavailable").intValue()).isEqualTo(2);
    assertThat(Json.stringMap(Yaml.spec(set).get("nodeSelector")))
        .isEqualTo(Map.of("pool", "a", "kubernetes.io/os", "linux"));
    assertThat(Yaml.spec(set).get("tolerations")).isEqualTo(object.at("/spec/prepull/tolerations"));
    assertThat(PrepullDaemonSet.isCurrent(set, set(PINNED))).isTrue();
    object.withObject("/spec").remove("prepull");
    ObjectNode edited = set(PINNED);
    assertThat(PrepullDaemonSet.isCurrent(set, edited)).isFalse();
    assertThat(Json.text(edited.at("/spec/updateStrategy/rollingUpdate/maxUnavailable")))
        .isEqualTo("100%");
    assertThat(edited.at("/spec/selector")).isEqualTo(set.at("/spec/selector"));
  }

  @Test
  void everyNameFitsALabelAndNoTwoClash() {
    assertThat(
            Stream.of(
                    "a-b",
                    "a.b",
                    "a".repeat(50),
                    "a".repeat(252),
                    "a".repeat(253),
                    "a".repeat(39) + ".b")
                .map(PrepullDaemonSet::nameFor))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[a-z][-a-z0-9.]{0,61}[a-z0-9]"));
  }

  @Test
  void holdersKeepTheirSlotsAndALowerCapTakesTheNewest() {
    BiFunction<List<String>, Integer, String> why =
        (names, cap) -> {
          holders = names;
          slots = cap;
          store(plan(null));
          return prepulled().reason();
        };
    assertThat(why.apply(List.of("other"), 2)).isEqualTo("Pulling");
    assertThat(why.apply(List.of("other"), 1)).isEqualTo("CapReached");
    assertThat(why.apply(List.of("prepull-c", "other"), 1)).isEqualTo("Pulling");
    assertThat(why.apply(List.of("other", "prepull-c"), 1)).isEqualTo("CapReached");
    assertThat(why.apply(List.of("prepull-c"), 0)).isEqualTo("TurnedOff");
  }

  @Test
  void nodesThatHaveOnlyTheOldDigestAreNotReady() {
    assertThat(Rollout.of(counted(10, 10, 3, 9), List.of(), List.of(), List.of()).ready())
        .isEqualTo(2);
    ObjectNode justRepointed = counted(10, 10, 10, 10);
    justRepointed.withObject("/metadata").put("generation", 2);
    assertThat(Rollout.of(justRepointed, List.of(), List.of(), List.of()).ready()).isZero();
  }

  @Test
  void aThousandFailingNodesMakeASmallStatusThatTheKubeletsRetriesDoNotChange() {
    BiFunction<String, Instant, JsonNode> status =
        (reason, now) ->
            Statuses.json(
                PrepullPlanner.status(
                    object,
                    PINNED,
                    Rollout.of(
                        counted(1000, 1000, 1000, 0),
                        IntStream.range(1000, 2000)
                            .mapToObj(i -> failing("n" + i, reason, reason + " said").orElseThrow())
                            .toList(),
                        List.of(),
                        requireNonNullElse(
                            PrepullPlanner.statusOf(object).failingNodes(), List.of())),
                    now));
    object.set("status", status.apply("ErrImagePull", START));
    assertThat(object.at("/status/failingNodes")).hasSize(20);
    assertThat(prepulled().message())
        .endsWith("n1004 (PullFailed) and 995 more. On n1000: ErrImagePull said");
    assertThat(status.apply("ImagePullBackOff", START.plusSeconds(60)))
        .isEqualTo(object.get("status"));
    assertThat(failing("n", "PodInitializing", "x")).isEmpty();
  }

  @Test
  void failuresBackOffAndARefreshIsTriedAtOnce() {
    object.set(
        "status",
        Statuses.json(
            PrepullPlanner.status(
                object, PINNED.failed("RegistryUnavailable", "Down."), OFF, START)));
    assertThat(
            Stream.iterate(START, last -> RefreshSchedule.next(object, Duration.ofHours(1), last))
                .limit(11)
                .map(time -> Duration.between(START, time).toSeconds()))
        .containsExactly(0L, 10L, 20L, 40L, 80L, 160L, 320L, 640L, 1280L, 2180L, 3080L);
    assertThat(RefreshSchedule.isAskedFor(object)).isFalse();
    Meta.setAnnotation(object, CuratedImage.REFRESH, "now");
    assertThat(RefreshSchedule.isAskedFor(object)).isTrue();
    object.set("status", Statuses.json(PrepullPlanner.status(object, PINNED, OFF, START)));
    assertThat(RefreshSchedule.next(object, Duration.ofHours(1), START.plusSeconds(3601)))
        .isEqualTo(START.plusSeconds(7200));
  }
}

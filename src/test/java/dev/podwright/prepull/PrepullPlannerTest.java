package dev.podwright.prepull;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.CuratedImage;
import dev.podwright.api.CuratedImageSpec;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.reconcile.Statuses;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class PrepullPlannerTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Standing PINNED =
      new Standing("a.io/x:1", "a.io/x:1", Reviews.DIGEST, "1 B", "", "");
  private static final Rollout OFF = Rollout.without(Rollout.OFF, "Off.");

  private final ObjectNode object =
      Yaml.object(
          "{metadata: {name: c, generation: 1, creationTimestamp: '"
              + START
              + "'}, spec: {image: 'a.io/x:1', prepull: {maxUnavailable: 2, nodeSelector: {pool: a}, tolerations: [{operator: Exists}]}}}");

  private ObjectNode set(Standing standing) {
    return new PrepullSet(
            Reviews.helper(Reviews.HELPER),
            object,
            Json.MAPPER.treeToValue(object.get("spec"), CuratedImageSpec.class),
            standing.pinned(),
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

  private static JsonNode failing(String node, String reason, String message) {
    return Rollout.trim(
        Yaml.object(
            "{spec: {nodeName: %s, containers: [{image: '%s'}]}, status: {initContainerStatuses: [{state: {waiting: {reason: %s, message: %s}}}]}}"
                .formatted(node, PINNED.pinned(), reason, message)));
  }

  @Test
  void theDaemonSetFollowsTheSpecAndKeepsItsSelector() {
    ObjectNode set = set(PINNED);
    assertThat(set.at("/spec/updateStrategy/rollingUpdate/maxUnavailable").intValue()).isEqualTo(2);
    assertThat(Json.stringMap(Yaml.spec(set).get("nodeSelector")))
        .isEqualTo(Map.of("pool", "a", "kubernetes.io/os", "linux"));
    assertThat(Yaml.spec(set).get("tolerations")).isEqualTo(object.at("/spec/prepull/tolerations"));
    assertThat(PrepullSet.isCurrent(set, set(PINNED))).isTrue();
    object.withObject("/spec").remove("prepull");
    ObjectNode edited = set(PINNED);
    assertThat(PrepullSet.isCurrent(set, edited)).isFalse();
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
                .map(PrepullSet::nameFor))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[a-z][-a-z0-9.]{0,61}[a-z0-9]"));
  }

  @Test
  void holdersKeepTheirSlotsAndALowerCapTakesTheNewest() {
    BiFunction<List<String>, Integer, String> why =
        (holders, cap) ->
            PrepullPlanner.whyNoSet(object, PINNED, holders, cap).map(Rollout::reason).orElse("");
    assertThat(why.apply(List.of("other"), 2)).isEmpty();
    assertThat(why.apply(List.of("other"), 1)).isEqualTo("CapReached");
    assertThat(why.apply(List.of("prepull-c", "other"), 1)).isEmpty();
    assertThat(why.apply(List.of("other", "prepull-c"), 1)).isEqualTo("CapReached");
    assertThat(why.apply(List.of("prepull-c"), 0)).isEqualTo("TurnedOff");
  }

  @Test
  void nodesThatHaveOnlyTheOldDigestAreNotReady() {
    assertThat(Rollout.of(counted(10, 10, 3, 9), List.of(), List.of(), Json.object()).ready())
        .isEqualTo(2);
    ObjectNode justRepointed = counted(10, 10, 10, 10);
    justRepointed.withObject("/metadata").put("generation", 2);
    assertThat(Rollout.of(justRepointed, List.of(), List.of(), Json.object()).ready()).isZero();
  }

  @Test
  void aThousandFailingNodesMakeASmallStatusThatTheKubeletsRetriesDoNotChange() {
    BiFunction<String, Instant, JsonNode> status =
        (reason, now) ->
            PrepullPlanner.status(
                object,
                PINNED,
                Rollout.of(
                    counted(1000, 1000, 1000, 0),
                    IntStream.range(1000, 2000)
                        .mapToObj(i -> failing("n" + i, reason, reason + " said"))
                        .toList(),
                    List.of(),
                    object.at("/status/failingNodes")),
                now);
    object.set("status", status.apply("ErrImagePull", START));
    assertThat(object.at("/status/failingNodes")).hasSize(20);
    assertThat(Json.text(Statuses.condition(object, "Prepulled"), "message"))
        .endsWith("n1004 (PullFailed) and 995 more. On n1000: ErrImagePull said");
    assertThat(status.apply("ImagePullBackOff", START.plusSeconds(60)))
        .isEqualTo(object.get("status"));
    assertThat(failing("n", "PodInitializing", "x")).isEmpty();
  }

  @Test
  void failuresBackOffAndARefreshIsTriedAtOnce() {
    object.set(
        "status",
        PrepullPlanner.status(object, PINNED.failed("RegistryUnavailable", "Down."), OFF, START));
    assertThat(
            Stream.iterate(START, last -> Schedule.next(object, Duration.ofHours(1), last))
                .limit(11)
                .map(time -> Duration.between(START, time).toSeconds()))
        .containsExactly(0L, 10L, 20L, 40L, 80L, 160L, 320L, 640L, 1280L, 2180L, 3080L);
    assertThat(Schedule.isAskedFor(object)).isFalse();
    Meta.setAnnotation(object, CuratedImage.REFRESH, "now");
    assertThat(Schedule.isAskedFor(object)).isTrue();
    object.set("status", PrepullPlanner.status(object, PINNED, OFF, START));
    assertThat(Schedule.next(object, Duration.ofHours(1), START.plusSeconds(3601)))
        .isEqualTo(START.plusSeconds(7200));
  }
}

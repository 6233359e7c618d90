package dev.podwright.bundle.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Annotations;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.api.StagingTask;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class StagingPlannerTest {
  private final ObjectNode bundle =
      Yaml.sourceBundle("code", Reviews.DIGEST, "{url: 'https://a.test/b'}");
  private final List<JsonNode> users = new ArrayList<>();
  private Optional<Duration> collectAfter = Optional.empty();
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private StagingPlanner planner;

  @BeforeEach
  void store() {
    bundle.withObject("/metadata").put("uid", new UUID(1, 2).toString()).put("generation", 1);
  }

  /** One reconciliation, in which any pod starts, and a search finds {@code used}. */
  private StagingPlanner.Action step(JsonNode pod, boolean used) {
    planner = new StagingPlanner(bundle, users, collectAfter, now);
    StagingPlanner.Action action = planner.next(Optional.ofNullable(pod));
    action =
        action == StagingPlanner.Action.SEARCH_FOR_USERS ? planner.searched(used, false) : action;
    if (action == StagingPlanner.Action.STAGE || action == StagingPlanner.Action.REMOVE_FILE) {
      planner.started(action);
    }
    bundle.set("status", planner.status().json());
    return action;
  }

  private StagingPlanner.Action step() {
    return step(null, false);
  }

  private void end(StagingTask.Outcome outcome) {
    ObjectNode pod =
        Yaml.object("status: {phase: Succeeded, containerStatuses: [{state: {terminated: {}}}]}");
    pod.withObject("/status/containerStatuses/0/state/terminated")
        .put("message", Json.MAPPER.writeValueAsString(outcome));
    step(pod, false);
  }

  private void stage() {
    assertThat(step()).isEqualTo(StagingPlanner.Action.STAGE);
    end(StagingTask.Outcome.done("Staged.", "1 B", 1));
    assertThat(phase()).isEqualTo("Ready");
  }

  private String phase() {
    return Json.text(bundle, "status", "phase");
  }

  private void sleep() {
    now = planner.wakeAt().orElseThrow();
  }

  @Test
  void aReadyBundleNeedsNoWriteUntilItIsAskedForAgain() {
    stage();
    now = now.plus(Duration.ofDays(999));
    assertThat(step()).isEqualTo(StagingPlanner.Action.NONE);
    assertThat(new StagingPlanner(bundle, users, collectAfter, now).status().isChanged()).isFalse();
    assertThat(planner.wakeAt()).isEmpty();
    Meta.setAnnotation(bundle, Annotations.RESTAGE, "1");
    stage();
  }

  @Test
  void failuresBackOffAndAChangedSpecIsTriedAtOnce() {
    List<Long> pauses = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      assertThat(step()).isEqualTo(StagingPlanner.Action.STAGE);
      end(StagingTask.Outcome.failed("TransferFailed", "No."));
      assertThat(step()).isEqualTo(StagingPlanner.Action.NONE);
      pauses.add(Duration.between(now, planner.wakeAt().orElseThrow()).toSeconds());
      sleep();
    }
    assertThat(pauses).containsExactly(2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 300L, 300L);
    step();
    end(StagingTask.Outcome.failedForGood("DigestMismatch", "No."));
    assertThat(planner.wakeAt()).isEmpty();
    bundle.withObject("/metadata").put("generation", 2);
    stage();
  }

  @Test
  void aPodThatKeepsVanishingIsRetriedAndInTheEndShowsAsFailed() {
    List<String> phases = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      assertThat(step()).isEqualTo(StagingPlanner.Action.STAGE);
      step();
      phases.add(phase());
      sleep();
    }
    assertThat(phases).containsExactly("Pending", "Pending", "Pending", "Failed");
  }

  @Test
  void anObstacleThatStaysIsWrittenOnce() {
    for (boolean first : List.of(true, false, false)) {
      planner = new StagingPlanner(bundle, users, collectAfter, now);
      planner.obstructed(
          planner.next(Optional.empty()), SourceBundleStatus.Phase.Failed, "ClaimNotFound", "No.");
      assertThat(planner.status().isChanged()).isEqualTo(first);
      bundle.set("status", planner.status().json());
      sleep();
    }
    stage();
  }

  @Test
  void aBundleIsRemovedOnlyAfterTwoSearchesFindNoUser() {
    collectAfter = Optional.of(Duration.ofDays(1));
    stage();
    Instant staged = now;
    step();
    sleep();
    assertThat(now).isAfter(staged.plus(Duration.ofDays(1)));
    step();
    assertThat(phase()).isEqualTo("Collecting");
    sleep();
    assertThat(step(null, true)).isEqualTo(StagingPlanner.Action.NONE);
    assertThat(phase()).isEqualTo("Ready");
    step();
    sleep();
    step();
    sleep();
    assertThat(step()).isEqualTo(StagingPlanner.Action.REMOVE_FILE);
    users.add(Yaml.object("status: {phase: Pending}"));
    end(StagingTask.Outcome.done("Removed.", "", 0));
    assertThat(phase()).isEqualTo("Collected");
    stage();
    for (int i = 0; i < 50; i++) {
      assertThat(step()).isEqualTo(StagingPlanner.Action.NONE);
      sleep();
    }
    assertThat(phase()).isEqualTo("Ready");
  }

  @Test
  void aPodThatCouldNotUnpackItHasItVerifiedOnce() {
    stage();
    now = now.plusSeconds(10);
    users.add(
        Yaml.object(
            "status: {phase: Failed, initContainerStatuses: [{name: podwright-init, state: {terminated: {exitCode: 1, finishedAt: '"
                + now
                + "'}}}]}"));
    stage();
    assertThat(step()).isEqualTo(StagingPlanner.Action.NONE);
  }
}

package dev.podwright.nodes.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Event;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.nodes.health.CheckResult.Kind;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HoldPlannerTest extends OnOneNode {
  private static final String STARTING = "example.com/starting";

  private void join(String fields) {
    warmup =
        Optional.of(
            Yaml.policies(
                    Yaml.policy("NodeWarmup", "w", "startupTaint: " + STARTING + "\n" + fields))
                .ofType(CompiledNodeWarmup.class)
                .get(0));
    node.withArray("/spec/taints").addObject().put("key", STARTING).put("effect", "NoSchedule");
  }

  @Test
  void aNodeIsReleasedOnceItHasItsImagesAndHasPassedOneCheck() {
    join("check: true");
    missingImages.add("torch");
    assertThat(step()).containsExactly("CheckStarted", "Held");
    assertThat(StartupHold.read(node).orElseThrow().waitingFor())
        .isEqualTo("the curated images torch, and for its health check");
    assertThat(step(Kind.PASSED)).containsExactly("CheckPassed", "Held");
    assertThat(taints()).containsExactly(STARTING);
    missingImages.clear();
    assertThat(step()).containsExactly("Released");
    assertThat(taints()).isEmpty();
    assertThat(StartupHold.read(node)).isEmpty();
  }

  @Test
  void aNodeThatNeedsNothingIsReleasedAtOnceAndAnotherPoolsIsLeftAlone() {
    join("nodeSelector: {pool: a}");
    assertThat(step()).isEmpty();
    Meta.setLabel(node, "pool", "a");
    assertThat(step()).containsExactly("Released");
  }

  @ParameterizedTest
  @ValueSource(strings = {"images", "check waits", "check did not run", "no check"})
  void atTheTimeoutANodeThatHasFailedNothingIsReleasedWithAWarning(String trouble) {
    join(trouble.equals("images") ? "" : "check: true");
    missingImages.addAll(trouble.equals("images") ? List.of("torch") : List.of());
    policy = trouble.equals("no check") ? policy(1, "maxTaintedNodes: 1") : policy;
    step();
    if (trouble.equals("check did not run")) {
      step(Kind.NOT_RUN);
    }
    now = now.plusSeconds(899);
    step();
    assertThat(plan(Optional.empty()).wakeAt).contains(now.plusSeconds(1));
    now = now.plusSeconds(1);
    assertThat(plan(Optional.empty()).events)
        .singleElement()
        .extracting(PlannedEvent::type)
        .isEqualTo(Event.Type.Warning);
    assertThat(step()).containsExactly("ReleasedAtTimeout");
    assertThat(taints()).isEmpty();
    assertThat(state().phase()).isEqualTo(NodeState.Phase.Healthy);
  }

  @Test
  void aFailedCheckIsRepeatedUntilTheTimeout() {
    join("check: true");
    step();
    assertThat(step(Kind.FAILED)).containsExactly("CheckFailed");
    now = now.plusSeconds(600);
    assertThat(step()).containsExactly("CheckStarted");
    assertThat(step(Kind.PASSED)).containsExactly("CheckPassed", "Released");
  }

  @Test
  void atTheTimeoutAFailedNodeIsFencedOffOrStaysHeldUnderTheCap() {
    join("check: true\ntimeout: 5m");
    step();
    step(Kind.FAILED);
    others = 1;
    now = now.plusSeconds(3600);
    assertThat(step()).containsExactly("TaintHeldBack", "Held");
    assertThat(taints()).containsExactly(STARTING);
    others = 0;
    assertThat(step()).containsExactly("Tainted", "CheckStarted", "ReleasedAsUnhealthy");
    assertThat(taints()).containsExactly(NodeHealthPolicy.TAINT);
  }

  @Test
  void aPersonCanReleaseANode() {
    join("check: true");
    step();
    node.withArray("/spec/taints").remove(1);
    step();
    assertThat(StartupHold.read(node)).isEmpty();
    assertThat(state().check().isRunning()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "timeout: 5m|spec: asks for nothing",
        "check: true|spec.check: needs spec.startupTaint",
        "startupTaint: 'a=b:NoSchedule'|Write the taint's key alone",
        "waitingJobs: {maxImageSize: 30GB}|spec.waitingJobs.maxImageSize: \"30GB\" is not a size",
        "waitingJobs: {maxNodes: 0}|spec.waitingJobs.maxNodes"
      })
  void mistakesNameTheField(String spec, String message) {
    assertThatThrownBy(() -> Yaml.policies(Yaml.policy("NodeWarmup", "w", spec)))
        .hasMessageContaining(message);
  }
}

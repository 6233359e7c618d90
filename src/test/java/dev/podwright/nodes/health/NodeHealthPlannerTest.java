package dev.podwright.nodes.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.nodes.health.CheckJob.Outcome;
import dev.podwright.nodes.health.NodeState.Phase;
import dev.podwright.support.ReleasedStatus;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class NodeHealthPlannerTest extends OnOneNode {
  @Test
  void aFaultTaintsUntilACheckPassesAndNeverCountsTwice() {
    report(13);
    assertThat(step()).isEmpty();
    assertThat(NodeState.of(node)).isEqualTo(NodeState.NONE);
    report(79);
    assertThat(step()).containsExactly("FaultSeen", "Tainted", "CheckStarted");
    assertThat(step(Outcome.FAILED)).containsExactly("CheckFailed");
    now = now.plusSeconds(599);
    assertThat(step()).isEmpty();
    now = now.plusSeconds(1);
    assertThat(step()).containsExactly("CheckStarted");
    assertThat(NODES.isTainted(node)).isTrue();
    assertThat(step(Outcome.PASSED)).containsExactly("CheckPassed", "Untainted");
    assertThat(NODES.isTainted(node)).isFalse();
    report(79);
    assertThat(step()).contains("Tainted");
  }

  @Test
  void evidenceFromBeforeThePolicyOrFromTheFutureIsIgnored() {
    Instant present = now;
    for (int seconds : List.of(-60, 3600)) {
      now = present.plusSeconds(seconds);
      report(79);
    }
    now = present;
    assertThat(step()).isEmpty();
  }

  @Test
  void aFaultDuringTheCheckOutweighsItsPassAndAnEditChecksAgainAtOnce() {
    report(79);
    step();
    report(48);
    assertThat(step(Outcome.PASSED)).containsExactly("FaultSeen", "CheckFailed");
    policy = policy(2, CHECK);
    assertThat(step()).containsExactly("CheckStarted");
    assertThat(step(Outcome.PASSED)).contains("Untainted");
  }

  @Test
  void theCapHoldsATaintBackUntilThereIsRoom() {
    others = 1;
    report(79);
    assertThat(step()).containsExactly("FaultSeen", "TaintHeldBack");
    assertThat(NODES.isTainted(node)).isFalse();
    reports.clear();
    others = 0;
    assertThat(step()).containsExactly("Tainted", "CheckStarted");
  }

  @Test
  void aPodsLogTaintsOnlyThroughACheckThatRanAndFailed() {
    suspect();
    others = 1;
    assertThat(step()).as("while another node is checked").isEmpty();
    others = 0;
    assertThat(step()).containsExactly("Suspected", "CheckStarted");
    assertThat(NODES.isTainted(node)).isFalse();
    assertThat(step(Outcome.NOT_RUN)).containsExactly("CheckNotRun");
    assertThat(NodeState.of(node).phase()).isEqualTo(Phase.Healthy);
    suspect();
    assertThat(step()).as("so soon after a check").isEmpty();
    now = now.plusSeconds(600);
    suspect();
    step();
    assertThat(step(Outcome.FAILED)).containsExactly("CheckFailed", "Tainted");
  }

  @Test
  void aTaintSetByHandIsCheckedAndOnlyOneThatWasTakenOnIsLiftedWithItsPolicy() {
    node.withArray("/spec/taints")
        .add(Yaml.object("{key: podwright.dev/unhealthy, effect: NoSchedule}"));
    assertThat(NODES.differs(node, NodeHealthPlanner.release(NODES, node, List.of()))).isFalse();
    assertThat(step()).containsExactly("CheckStarted");
    assertThat(apply(NodeHealthPlanner.release(NODES, node, List.of())))
        .containsExactly("Untainted");
    assertThat(node.at("/spec/taints")).hasSize(1);
  }

  @Test
  void aConditionThatIsNeverClearedTaintsOnce() {
    policy = policy(1, CHECK + "\nproblemDetector: {conditions: [GPUMissing]}");
    node.set(
        "status",
        Yaml.object(
            "conditions: [{type: GPUMissing, status: 'True', lastTransitionTime: '2029-01-01T00:00:00Z'}]"));
    assertThat(step()).contains("Tainted");
    assertThat(step(Outcome.PASSED)).contains("Untainted");
  }

  @Test
  void aCheckJobIsCreatedOnceAndReplacesTheLast() {
    report(79);
    step();
    String name = NodeState.of(node).check().job();
    JsonNode old = Yaml.object("metadata: {name: old}");
    assertThat(
            planWith(
                    new NodeHealthPlanner.CheckJobs(
                        Optional.empty(), Optional.empty(), List.of(old), List.of()))
                .actions())
        .containsExactly(new NodePlan.CreateCheck(name, policy), new NodePlan.DeleteCheck(old));

    JsonNode job = Yaml.object("metadata: {name: " + name + "}");
    ObjectNode pod =
        Yaml.object(
            "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: Full.}]}");
    Meta.setLabel(pod, CheckJob.LABEL, name);
    assertThat(
            planWith(
                    new NodeHealthPlanner.CheckJobs(
                        Optional.of(job), Optional.empty(), List.of(job), List.of(pod)))
                .actions())
        .containsExactly(
            new NodePlan.WarnOfWaitingCheck(
                PlannedEvent.warning(
                    "CheckWaiting",
                    "The check " + name + " has not started. Unschedulable: Full.")));
    assertThat(NodeHealthPlanner.release(NODES, node, List.of(job)).actions())
        .containsExactly(new NodePlan.DeleteCheck(job));
  }

  @Test
  void aTaintRemovedByHandStaysRemoved() {
    report(79);
    step();
    node.withArray("/spec/taints").remove(1);
    assertThat(step()).containsExactly("Untainted");
    assertThat(NodeState.of(node).phase()).isEqualTo(Phase.Healthy);
  }

  @Test
  void aReleasedAnnotationIsReadWholeAndCausesNoWrite() {
    node.setAll(ReleasedStatus.object("node-tainted"));
    NodeState state = NodeState.of(node);
    assertThat(Json.objectOrEmpty(state.toAnnotation()))
        .hasSize(10)
        .isEqualTo(Json.objectOrEmpty(Meta.annotation(node, NodeState.ANNOTATION)));
    report(79);
    NodePlan plan = plan(Optional.empty());
    assertThat(NODES.differs(node, plan)).isFalse();
    assertThat(plan.actions()).isEmpty();
    assertThat(plan.wakeAt()).contains(Instant.parse("2030-01-01T00:10:03Z"));

    var unhealthy = new UnhealthyNodes();
    unhealthy.put("n", state);
    JsonNode stored = ReleasedStatus.object("node-health-policy");
    assertThat(Statuses.json(unhealthy.status(stored, List.of(), false, now.plusSeconds(99))))
        .isEqualTo(stored.get("status"));
  }

  @Test
  void anAnnotationThatCannotBeReadCountsAsNone() {
    for (String text :
        List.of("{", "[]", "{\"phase\":7,\"seen\":{\"kernel\":\"x\"},\"checks\":\"x\"}")) {
      Meta.setAnnotation(node, NodeState.ANNOTATION, text);
      assertThat(NodeState.of(node)).isEqualTo(NodeState.NONE);
    }
  }

  @Test
  void aHeartbeatIsNoChange() {
    Function<String, JsonNode> at =
        time ->
            Nodes.trim(
                Yaml.object(
                    "{metadata: {name: n, resourceVersion: %1$s}, status: {images: [%1$s], conditions: [{type: Ready, status: 'True', lastHeartbeatTime: %1$s}, {type: X, status: 'True', lastHeartbeatTime: %1$s}]}}"
                        .formatted(time)));
    assertThat(at.apply("a")).isEqualTo(at.apply("b"));
  }

  @Test
  void aCheckFailsOnlyWhenAContainerRanAndEndedBadly() {
    JsonNode job = Yaml.object("status: {conditions: [{type: Failed, status: 'True'}]}");
    Function<String, Outcome> outcome =
        status ->
            CheckJob.result(job, () -> List.of(Yaml.object("status: {" + status + "}")))
                .orElseThrow()
                .outcome();
    String killed = "containerStatuses: [{state: {terminated: {exitCode: 137, reason: Error}}}]";
    assertThat(
            Stream.of(killed, "reason: DeadlineExceeded, " + killed.replace("137", "0"))
                .map(outcome))
        .containsOnly(Outcome.FAILED);
    assertThat(
            Stream.of(
                    "reason: UnexpectedAdmissionError",
                    killed.replace("Error", "ContainerStatusUnknown"),
                    killed + ", conditions: [{type: DisruptionTarget, status: 'True'}]")
                .map(outcome))
        .containsOnly(Outcome.NOT_RUN);
    assertThat(CheckJob.result(job, List::of).orElseThrow().outcome()).isEqualTo(Outcome.NOT_RUN);
  }
}

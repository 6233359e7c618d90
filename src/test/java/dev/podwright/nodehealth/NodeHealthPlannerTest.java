package dev.podwright.nodehealth;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.k8s.Meta;
import dev.podwright.nodehealth.CheckJob.Outcome;
import dev.podwright.nodehealth.NodeState.Phase;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class NodeHealthPlannerTest {
  private static final String CHECK =
      "check: {template: {spec: {containers: [{name: c, image: a.io/check}]}}}";
  private static final String OTHER_TAINT =
      "{key: podwright.dev/unhealthy-too, effect: NoExecute, timeAdded: x}";

  private final ObjectNode node =
      Yaml.object("{metadata: {name: n, uid: u}, spec: {taints: [" + OTHER_TAINT + "]}}");
  private final List<JsonNode> reports = new ArrayList<>();
  private SavedRules policy = policy(1, CHECK);
  private Optional<Evidence> suspicion = Optional.empty();
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private long others;

  private static SavedRules policy(int generation, String spec) {
    String text = Yaml.policy("NodeHealthPolicy", "h", spec);
    ObjectNode object = Yaml.object(text);
    object
        .withObject("/metadata")
        .put("generation", generation)
        .put("creationTimestamp", "2030-01-01T00:00:00Z");
    return new SavedRules(
        object, Yaml.policies(text).ofType(CompiledNodeHealthPolicy.class).get(0));
  }

  private void report(int xid) {
    now = now.plusSeconds(1);
    reports.add(
        Yaml.object(
            "{metadata: {creationTimestamp: '"
                + now
                + "'}, message: 'NVRM: Xid (0000:01:00): "
                + xid
                + ", x'}"));
  }

  private NodeHealthPlanner.Plan plan(Optional<CheckJob.Result> result) {
    return NodeHealthPlanner.plan(
        node,
        policy,
        new NodeHealthPlanner.Known(
            Evidence.faults(policy, node, reports, List.of(), now),
            suspicion,
            result,
            phase -> others),
        now);
  }

  /** Applies a plan, checks that the next has nothing to write, and gives the steps' reasons. */
  private List<String> step(Outcome... ended) {
    List<String> reasons =
        apply(
            plan(Stream.of(ended).findFirst().map(outcome -> new CheckJob.Result(outcome, "why"))));
    assertThat(plan(Optional.empty()).changes(node)).as("a second plan writes").isFalse();
    return reasons;
  }

  private List<String> apply(NodeHealthPlanner.Plan plan) {
    JsonNode patch = plan.state().patch(node, plan.tainted());
    Meta.setAnnotation(node, NodeState.ANNOTATION, Meta.annotation(patch, NodeState.ANNOTATION));
    if (patch.has("spec")) {
      node.set("spec", patch.get("spec"));
    }
    assertThat(node.at("/spec/taints/0")).isEqualTo(Yaml.object(OTHER_TAINT));
    return plan.steps().stream().map(NodeHealthPlanner.Step::reason).toList();
  }

  private void suspect() {
    now = now.plusSeconds(1);
    suspicion = Optional.of(new Evidence("pods", now, "a pod's log"));
  }

  @Test
  void aFaultTaintsUntilACheckPassesAndNeverCountsTwice() {
    report(13);
    assertThat(step()).isEmpty();
    assertThat(NodeState.of(node).json()).isEmpty();
    report(79);
    assertThat(step()).containsExactly("FaultSeen", "Tainted", "CheckStarted");
    assertThat(step(Outcome.FAILED)).containsExactly("CheckFailed");
    now = now.plusSeconds(599);
    assertThat(step()).isEmpty();
    now = now.plusSeconds(1);
    assertThat(step()).containsExactly("CheckStarted");
    assertThat(NodeState.isTainted(node)).isTrue();
    assertThat(step(Outcome.PASSED)).containsExactly("CheckPassed", "Untainted");
    assertThat(NodeState.isTainted(node)).isFalse();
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
    assertThat(NodeState.isTainted(node)).isFalse();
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
    assertThat(NodeState.isTainted(node)).isFalse();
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
    assertThat(NodeHealthPlanner.release(node).changes(node)).isFalse();
    assertThat(step()).containsExactly("CheckStarted");
    assertThat(apply(NodeHealthPlanner.release(node))).containsExactly("Untainted");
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
  void aHeartbeatIsNoChange() {
    Function<String, JsonNode> at =
        time ->
            NodeState.trim(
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

package dev.podwright.nodes.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.nodes.health.CheckJob.Outcome;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Leads one node through the planners, as the controller does. */
abstract class OnOneNode {
  static final Nodes NODES = new Nodes(NodeHealthPolicy.TAINT);
  static final String CHECK =
      "check: {template: {spec: {containers: [{name: c, image: a.io/check}]}}}";
  private static final String OTHER_TAINT =
      "{key: podwright.dev/unhealthy-too, effect: NoExecute, timeAdded: x}";

  final ObjectNode node =
      Yaml.object("{metadata: {name: n, uid: u}, spec: {taints: [" + OTHER_TAINT + "]}}");
  final List<JsonNode> reports = new ArrayList<>();
  final List<JsonNode> detected = new ArrayList<>();
  final List<String> missingImages = new ArrayList<>();
  HealthPolicy policy = policy(1, CHECK);
  Optional<CompiledNodeWarmup> warmup = Optional.empty();
  Optional<Evidence> suspicion = Optional.empty();
  Instant now = Instant.parse("2030-01-01T00:00:00Z");
  long others;

  static HealthPolicy policy(int generation, String spec) {
    String text = Yaml.policy("NodeHealthPolicy", "h", spec);
    ObjectNode object = Yaml.object(text);
    object
        .withObject("/metadata")
        .put("generation", generation)
        .put("creationTimestamp", "2030-01-01T00:00:00Z");
    return new HealthPolicy(
        object, Yaml.policies(text).ofType(CompiledNodeHealthPolicy.class).get(0));
  }

  ObjectNode event(String message) {
    ObjectNode event = Json.object().put("message", message).put("reason", "GPUError");
    event.putObject("metadata").put("creationTimestamp", now.toString());
    return event;
  }

  void report(int xid) {
    now = now.plusSeconds(1);
    reports.add(event("NVRM: Xid (0000:01:00): " + xid + ", x"));
  }

  NodePlan plan(Optional<CheckJob.Result> result) {
    return planWith(
        new NodeHealthPlanner.CheckJobs(Optional.empty(), result, List.of(), List.of()));
  }

  NodePlan planWith(NodeHealthPlanner.CheckJobs checks) {
    Optional<HoldPlanner> start =
        warmup
            .filter(found -> found.isWarmingUp(dev.podwright.k8s.Node.of(node)))
            .map(
                found ->
                    new HoldPlanner(
                        node, found, missingImages, policy.rules().check().isPresent(), now));
    NodePlan health =
        NodeHealthPlanner.plan(
            new NodeHealthPlanner.Observed(
                NODES,
                node,
                policy,
                Evidence.faults(policy, node, reports, detected, now),
                suspicion,
                checks,
                start.map(HoldPlanner::check).orElse(HoldPlanner.Check.NOT_WANTED),
                phase -> others,
                now));
    return start.map(planner -> planner.plan(health)).orElse(health);
  }

  /**
   * Applies a plan, checks that the next has nothing to write, and gives the steps' reasons. A
   * check that passes has taken half a minute.
   */
  List<String> step(Outcome... ended) {
    now = now.plusSeconds(List.of(ended).contains(Outcome.PASSED) ? 30 : 0);
    List<String> reasons =
        apply(
            plan(Stream.of(ended).findFirst().map(outcome -> new CheckJob.Result(outcome, "why"))));
    assertThat(NODES.differs(node, plan(Optional.empty()))).as("a second plan writes").isFalse();
    return reasons;
  }

  List<String> apply(NodePlan plan) {
    JsonNode patch = NODES.patch(node, plan);
    Stream.of(NodeState.ANNOTATION, Hold.ANNOTATION)
        .forEach(key -> Meta.setAnnotation(node, key, Meta.annotation(patch, key)));
    if (patch.has("spec")) {
      node.set("spec", patch.get("spec"));
    }
    assertThat(node.at("/spec/taints/0")).isEqualTo(Yaml.object(OTHER_TAINT));
    return plan.events().stream().map(PlannedEvent::reason).toList();
  }

  /** But for the one that is not Podwright's. */
  List<String> taints() {
    return node.at("/spec/taints").findValuesAsString("key").stream().skip(1).toList();
  }

  void suspect() {
    now = now.plusSeconds(1);
    suspicion = Optional.of(new Evidence("pods", now, "a pod's log", ""));
  }
}

package dev.podwright.nodes.health;

import dev.podwright.api.NodeHealthPolicyStatus;
import dev.podwright.api.PolicyStatus.Condition;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.StatusWriter;
import dev.podwright.nodes.health.NodeState.Phase;
import dev.podwright.review.store.PolicyObject;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Writes the status of each NodeHealthPolicy. */
record HealthStatuses(ControllerContext context, UnhealthyNodes unhealthy, boolean mayEvict) {
  private static final int MAX_LISTED = 50;
  private static final int MAX_EVIDENCE_BYTES = 1024;

  void write(PolicyObject policy) {
    StatusWriter writer = context.statuses();
    writer.update(
        HealthPolicy.RESOURCE,
        policy.ref(),
        NodeHealthPolicyStatus.class,
        stored -> status(policy, stored));
  }

  private NodeHealthPolicyStatus status(PolicyObject policy, NodeHealthPolicyStatus stored) {
    JsonNode spec = policy.json().path("spec");
    List<UnhealthyNodes.Entry> nodes = unhealthy.of(policy.name()).toList();
    ToIntFunction<Predicate<NodeState>> count =
        wanted -> (int) nodes.stream().map(UnhealthyNodes.Entry::state).filter(wanted).count();
    Condition ready = ready(policy.problems());
    var conditions = spec.has("evict") ? Stream.of(ready, evictionAllowed()) : Stream.of(ready);
    return new NodeHealthPolicyStatus(
        policy.generation(),
        conditions.map(wanted -> wanted.replacing(stored.conditions(), context.now())).toList(),
        count.applyAsInt(state -> state.phase() == Phase.Tainted),
        count.applyAsInt(state -> state.phase() == Phase.HeldBack),
        spec.has("quarantine") ? count.applyAsInt(state -> state.history().quarantined()) : null,
        nodes.isEmpty() ? null : listed(nodes));
  }

  private static List<NodeHealthPolicyStatus.Entry> listed(List<UnhealthyNodes.Entry> nodes) {
    return nodes.stream()
        .sorted(Comparator.comparing(UnhealthyNodes.Entry::name))
        .limit(MAX_LISTED)
        .map(
            node ->
                new NodeHealthPolicyStatus.Entry(
                    node.name(),
                    node.state().shownPhase(),
                    Text.cut(node.state().evidence(), MAX_EVIDENCE_BYTES)))
        .toList();
  }

  private static Condition ready(List<Problem> problems) {
    return problems.isEmpty()
        ? Condition.of("Ready", true, "InForce", "The policy is in force.")
        : Condition.of("Ready", false, "Unusable", Statuses.unusable(problems));
  }

  private Condition evictionAllowed() {
    String off =
        "spec.evict has no effect, since Podwright may not evict pods. Set the chart's value nodeHealth.evict=true.";
    return mayEvict
        ? Condition.of("EvictionAllowed", true, "Allowed", "Podwright may evict pods.")
        : Condition.of("EvictionAllowed", false, "EvictionOff", off);
  }
}

package dev.podwright.nodehealth;

import dev.podwright.reconcile.PlannedEvent;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What one node needs next.
 *
 * @param events are recorded if the node is written
 * @param actions are carried out in order, after that
 * @param wakeAt when to plan again, even if nothing changes
 */
record NodePlan(
    NodeState state,
    boolean tainted,
    List<PlannedEvent> events,
    List<Action> actions,
    Optional<Instant> wakeAt) {
  sealed interface Action {}

  record CreateCheck(String job, HealthPolicy policy) implements Action {}

  record DeleteCheck(JsonNode job) implements Action {}

  /** Records why the check's pod has not started. The node's state does not change. */
  record WarnOfWaitingCheck(PlannedEvent event) implements Action {}

  boolean changes(JsonNode node) {
    return !state.equals(NodeState.of(node)) || tainted != Nodes.isTainted(node);
  }
}

package dev.podwright.nodes.health;

import dev.podwright.k8s.reconcile.PlannedEvent;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What one node needs next.
 *
 * @param passedCheck whether a check has just passed
 * @param hold present while a start-up taint holds the node
 * @param liftedTaint the key of the start-up taint that is to go
 * @param events are recorded if the node is written
 * @param actions are carried out in order, after that
 * @param wakeAt when to plan again, even if nothing changes
 */
record NodePlan(
    NodeState state,
    boolean tainted,
    boolean passedCheck,
    Optional<Hold> hold,
    Optional<String> liftedTaint,
    List<PlannedEvent> events,
    List<Action> actions,
    Optional<Instant> wakeAt) {
  sealed interface Action {}

  record CreateCheck(String job, HealthPolicy policy) implements Action {}

  record DeleteCheck(JsonNode job) implements Action {}

  /** Records why the check's pod has not started. The node's state does not change. */
  record WarnOfWaitingCheck(PlannedEvent event) implements Action {}

  /**
   * Tells the workloads that use the node's GPUs of the fault, and once it is due, evicts their
   * pods.
   */
  record ClearNode(NodeState.CertainFault fault, HealthPolicy policy, Instant due, boolean isDue)
      implements Action {}

  /** One that says nothing of the node's start. */
  static NodePlan ofHealth(
      NodeState state,
      boolean tainted,
      boolean passedCheck,
      List<PlannedEvent> events,
      List<Action> actions,
      Optional<Instant> wakeAt) {
    return new NodePlan(
        state, tainted, passedCheck, Optional.empty(), Optional.empty(), events, actions, wakeAt);
  }
}

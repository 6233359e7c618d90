package dev.podwright.nodes.prepull;

import dev.podwright.api.CuratedImageStatus;
import dev.podwright.k8s.reconcile.PlannedEvent;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What one CuratedImage needs next.
 *
 * @param action is carried out before the status is written
 * @param events are recorded if the status is written
 * @param wakeAt when the tag is next to be looked up
 */
record PrepullPlan(
    CuratedImageStatus status,
    Optional<Action> action,
    List<PlannedEvent> events,
    Optional<Instant> wakeAt) {
  sealed interface Action {}

  record CreateDaemonSet(JsonNode wanted) implements Action {}

  record UpdateDaemonSet(JsonNode wanted) implements Action {}

  record DeleteDaemonSet(JsonNode existing) implements Action {}
}

package dev.podwright.k8s.reconcile;

import dev.podwright.k8s.client.Event;

/** An Event that a planner wants recorded on the object that it plans for. */
public record PlannedEvent(Event.Type type, String reason, String note) {
  public static PlannedEvent normal(String reason, String note) {
    return new PlannedEvent(Event.Type.Normal, reason, note);
  }

  public static PlannedEvent warning(String reason, String note) {
    return new PlannedEvent(Event.Type.Warning, reason, note);
  }
}

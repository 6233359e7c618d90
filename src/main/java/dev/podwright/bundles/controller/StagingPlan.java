package dev.podwright.bundles.controller;

import dev.podwright.api.SourceBundleStatus;
import dev.podwright.k8s.reconcile.PlannedEvent;
import java.time.Instant;
import java.util.Optional;

/**
 * What one SourceBundle needs next.
 *
 * @param action is carried out before the status is written
 * @param event is recorded if the status is written
 * @param wakeAt when to plan again, even if nothing changes
 */
record StagingPlan(
    SourceBundleStatus status,
    Optional<Action> action,
    Optional<PlannedEvent> event,
    Optional<Instant> wakeAt) {
  sealed interface Action {}

  /** What a staging pod is to do with the bundle's file. */
  enum Task {
    STAGE,
    REMOVE
  }

  /**
   * Creates a staging pod.
   *
   * @param claimIsNew whether an earlier pod found the claim empty and not writable. An fsGroup
   *     gives a whole volume to one group, so only then is one set without being asked for
   * @param statusWithoutPod what {@link StagingPlanner#planAfterRefusal} starts from
   */
  record CreatePod(String name, Task task, boolean claimIsNew, SourceBundleStatus statusWithoutPod)
      implements Action {}

  /** Deletes the SourceBundle of a collected upload, which nothing could stage again. */
  record DeleteBundle() implements Action {}
}

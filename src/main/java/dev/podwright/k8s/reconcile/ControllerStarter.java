package dev.podwright.k8s.reconcile;

import java.time.Duration;
import java.util.List;

/**
 * Starts each controller when its own watches have synced, so that a slow list holds up no other.
 */
public final class ControllerStarter {
  private static final Duration POLL = Duration.ofMillis(50);

  private final List<Controller> controllers;
  private final WorkQueue<Controller> queue;

  public ControllerStarter(List<Controller> controllers, Scheduler scheduler) {
    this.controllers = controllers;
    this.queue = new WorkQueue<>(scheduler, "controller-starter", this::startIfSynced);
  }

  /** Call it when this replica has become the leader. It does not block. */
  public void startEachWhenSynced() {
    controllers.forEach(queue::add);
    queue.start();
  }

  private void startIfSynced(Controller controller) {
    if (controller.isSynced()) {
      controller.start();
    } else {
      queue.addAfter(controller, POLL);
    }
  }
}

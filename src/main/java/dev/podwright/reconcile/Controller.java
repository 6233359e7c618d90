package dev.podwright.reconcile;

/**
 * Watches from the time it is made, so that a replica that becomes the leader can begin at once.
 */
public interface Controller {
  boolean isSynced();

  /** Begins to write. Called once, when it is synced and its replica is the leader. */
  void start();
}

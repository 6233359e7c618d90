package dev.podwright.k8s.reconcile;

/**
 * A controller. Its watches start when it is constructed, so a replica that becomes the leader can
 * begin at once.
 */
public interface Controller {
  boolean isSynced();

  /** Begins to write. Called once, when it is synced and its replica is the leader. */
  void start();
}

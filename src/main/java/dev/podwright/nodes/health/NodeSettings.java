package dev.podwright.nodes.health;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.k8s.Taint;
import java.util.List;

/**
 * What the installation lets the controller do to nodes.
 *
 * @param taint the key of a faulty node's taint
 * @param startupTaints the keys of those that it may remove from new nodes
 * @param detectorNamespace where node-problem-detector writes its Events
 */
public record NodeSettings(
    String taint, List<String> startupTaints, boolean mayEvict, String detectorNamespace) {

  /** The default key counts too, so that a node which has it is not lost when another is chosen. */
  boolean marksAsUnhealthy(Taint found) {
    return List.of(taint, NodeHealthPolicy.TAINT).contains(found.key())
        && found.effect().equals("NoSchedule");
  }
}

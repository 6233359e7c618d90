package dev.podwright.nodes.health;

import java.util.List;

/**
 * What the installation lets the controller do to nodes.
 *
 * @param taint the key of a faulty node's taint
 * @param startupTaints the keys of those that it may remove from new nodes
 * @param detectorNamespace where node-problem-detector writes its Events
 */
public record NodeSettings(
    String taint, List<String> startupTaints, boolean mayEvict, String detectorNamespace) {}

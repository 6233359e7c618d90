package dev.podwright.nodes.health;

import dev.podwright.k8s.Node;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A node, with what the controller has stored in its two annotations. */
record ObservedNode(Node node, NodeState state, Optional<StartupHold> hold) {
  static ObservedNode of(JsonNode node) {
    return new ObservedNode(Node.of(node), HealthAnnotation.read(node), StartupHold.read(node));
  }

  String name() {
    return node.name();
  }
}

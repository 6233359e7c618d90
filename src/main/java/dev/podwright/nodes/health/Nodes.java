package dev.podwright.nodes.health;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Event;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads and patches the parts of a Node that concern its health and its start.
 *
 * @param taint the key that faulty nodes are given. The default key counts too, so that a node
 *     which has it is not lost when another is chosen
 */
record Nodes(String taint) {
  boolean isTainted(JsonNode node) {
    return node.at("/spec/taints").valueStream().anyMatch(this::isOwn);
  }

  private boolean isOwn(JsonNode found) {
    return List.of(taint, NodeHealthPolicy.TAINT).contains(Json.text(found, "key"))
        && Json.text(found, "effect").equals("NoSchedule");
  }

  /** What a watch keeps of a node. A heartbeat changes none of it. */
  static ObjectNode trim(ObjectNode node) {
    Edits.objectAt(
            Edits.objectAt(node, "metadata").retain("name", "uid", "labels", "annotations"),
            "annotations")
        .retain(NodeState.ANNOTATION, Hold.ANNOTATION);
    if (!Meta.annotation(node, NodeState.ANNOTATION).isEmpty()) {
      Meta.setAnnotation(node, NodeState.ANNOTATION, NodeState.of(node).toAnnotation());
    }
    Meta.setAnnotation(node, Hold.ANNOTATION, Hold.of(node).map(Hold::toAnnotation).orElse(""));
    Edits.objectAt(node, "spec").retain("taints");
    Edits.listAt(Edits.objectAt(node, "status").retain("conditions"), "conditions")
        .removeIf(
            condition ->
                !Json.text(condition, "status").equals("True")
                    || Json.text(condition, "type").equals("Ready"))
        .forEach(
            condition ->
                ((ObjectNode) condition)
                    .retain("type", "status", "lastTransitionTime", "message")
                    .put(
                        "message",
                        Text.cut(Json.text(condition, "message"), Event.MAX_KEPT_BYTES)));
    return node;
  }

  boolean differs(JsonNode node, NodePlan plan) {
    return !plan.state().equals(NodeState.of(node))
        || plan.tainted() != isTainted(node)
        || !plan.hold().equals(Hold.of(node))
        || plan.liftedTaint().isPresent();
  }

  /**
   * A merge patch that fails if anyone has changed the node since it was read, so no other taint is
   * lost. A node that trades its start-up taint for the other is never without one.
   */
  ObjectNode patch(JsonNode node, NodePlan plan) {
    ObjectNode patch = Json.object();
    patch
        .putObject("metadata")
        .put("resourceVersion", Json.text(node, "metadata", "resourceVersion"))
        .putObject("annotations")
        .put(
            NodeState.ANNOTATION,
            plan.state().equals(NodeState.NONE) ? null : plan.state().toAnnotation())
        .put(Hold.ANNOTATION, plan.hold().map(Hold::toAnnotation).orElse(null));
    if (plan.tainted() != isTainted(node) || plan.liftedTaint().isPresent()) {
      ArrayNode taints = patch.putObject("spec").putArray("taints");
      node.at("/spec/taints")
          .valueStream()
          .filter(found -> plan.tainted() || !isOwn(found))
          .filter(found -> !plan.liftedTaint().equals(Optional.of(Json.text(found, "key"))))
          .forEach(taints::add);
      if (plan.tainted() && !isTainted(node)) {
        taints.addObject().put("key", taint).put("effect", "NoSchedule");
      }
    }
    return patch;
  }
}

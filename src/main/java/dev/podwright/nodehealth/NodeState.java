package dev.podwright.nodehealth;

import dev.podwright.api.Api;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that is remembered about a node. It lies in an annotation, so that one write changes it
 * together with the taint.
 */
record NodeState(ObjectNode json) {
  static final String ANNOTATION = Api.GROUP + "/health";
  static final String TAINT = Api.GROUP + "/unhealthy";

  /** Spelled as users read them. */
  enum Phase {
    Healthy,
    /** A pod's log has it checked. It is not tainted. */
    Suspect,
    /** It would be tainted, but for the cap. */
    HeldBack,
    Tainted
  }

  static NodeState of(JsonNode node) {
    return new NodeState(Json.objectOrEmpty(Meta.annotation(node, ANNOTATION)));
  }

  static boolean isTainted(JsonNode node) {
    return node.at("/spec/taints").valueStream().anyMatch(NodeState::isOwn);
  }

  private static boolean isOwn(JsonNode taint) {
    return Json.text(taint, "key").equals(TAINT) && Json.text(taint, "effect").equals("NoSchedule");
  }

  /** What a watch keeps of a node. A heartbeat changes none of it. */
  static ObjectNode trim(ObjectNode node) {
    Edits.objectAt(
            Edits.objectAt(node, "metadata").retain("name", "uid", "labels", "annotations"),
            "annotations")
        .retain(ANNOTATION);
    Edits.listAt(Edits.objectAt(node, "spec").retain("taints"), "taints")
        .removeIf(taint -> !isOwn(taint));
    Edits.listAt(Edits.objectAt(node, "status").retain("conditions"), "conditions")
        .removeIf(
            condition ->
                !Json.text(condition, "status").equals("True")
                    || Json.text(condition, "type").equals("Ready"))
        .forEach(
            condition ->
                ((ObjectNode) condition).retain("type", "status", "message", "lastTransitionTime"));
    return node;
  }

  /**
   * A merge patch that fails if anyone has changed the node since it was read, so no other taint is
   * lost.
   */
  ObjectNode patch(JsonNode node, boolean tainted) {
    ObjectNode patch = Json.object();
    patch
        .putObject("metadata")
        .put("resourceVersion", Json.text(node, "metadata", "resourceVersion"))
        .putObject("annotations")
        .put(ANNOTATION, json.isEmpty() ? null : json.toString());
    if (tainted != isTainted(node)) {
      ArrayNode taints = patch.putObject("spec").putArray("taints");
      node.at("/spec/taints").valueStream().filter(taint -> !isOwn(taint)).forEach(taints::add);
      if (tainted) {
        taints.addObject().put("key", TAINT).put("effect", "NoSchedule");
      }
    }
    return patch;
  }

  Phase phase() {
    return Arrays.stream(Phase.values())
        .filter(phase -> phase.name().equals(Json.text(json, "phase")))
        .findFirst()
        .orElse(Phase.Healthy);
  }

  String policy() {
    return Json.text(json, "policy");
  }

  String evidence() {
    return Json.text(json, "evidence");
  }

  String since() {
    return Json.text(json, "since");
  }

  /** The newest check's Job, which is kept for its log until the next; or empty. */
  String job() {
    return Json.text(json, "job");
  }

  /** Of a healthy node: until when pods' logs are ignored. */
  Optional<Instant> nextCheck() {
    return Json.instant(json.path("nextCheckAt"));
  }

  boolean isBeingChecked() {
    return !job().isEmpty() && nextCheck().isEmpty();
  }
}

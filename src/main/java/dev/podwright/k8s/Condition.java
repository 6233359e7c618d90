package dev.podwright.k8s;

import dev.podwright.base.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/**
 * One of the conditions in any object's status.
 *
 * @param status True, False or Unknown
 */
public record Condition(
    String type, String status, String reason, String message, String lastTransitionTime) {

  public static List<Condition> allOf(JsonNode object) {
    return object.path("status").path("conditions").valueStream().map(Condition::of).toList();
  }

  /** The object's condition of this type, if its status is True. */
  public static Optional<Condition> ifTrue(JsonNode object, String type) {
    return allOf(object).stream().filter(condition -> condition.isTrue(type)).findFirst();
  }

  private static Condition of(JsonNode json) {
    return new Condition(
        Json.text(json, "type"),
        Json.text(json, "status"),
        Json.text(json, "reason"),
        Meta.message(json),
        Json.text(json, "lastTransitionTime"));
  }

  /** It is parsed only here, since most of a cluster's conditions are never asked for it. */
  public Optional<Instant> since() {
    return Json.instant(StringNode.valueOf(lastTransitionTime));
  }

  public boolean isTrue() {
    return status.equals("True");
  }

  public boolean isTrue(String wantedType) {
    return isTrue() && type.equals(wantedType);
  }
}

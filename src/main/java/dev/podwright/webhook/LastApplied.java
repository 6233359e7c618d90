package dev.podwright.webhook;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What {@code kubectl apply} was given. It drops a field that has no value, such as a list whose
 * items are all commented out, so only its annotation shows that the field was written. Taken for
 * unset, such a field could allow everything.
 */
public final class LastApplied {
  public static final String ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration";

  private LastApplied() {}

  /**
   * A copy of the object, with the empty fields of its spec put back if this request applies it.
   */
  static ObjectNode withEmptyFields(ObjectNode object, JsonNode stored) {
    String applied = Meta.annotation(object, ANNOTATION);
    ObjectNode copy = object.deepCopy();
    if (!applied.equals(Meta.annotation(stored, ANNOTATION))) {
      putBack(Json.record(applied).path("spec"), copy.path("spec"));
    }
    return copy;
  }

  private static void putBack(JsonNode written, JsonNode saved) {
    if (saved instanceof ObjectNode fields) {
      for (Map.Entry<String, JsonNode> field : written.properties()) {
        if (field.getValue().isNull() && !fields.has(field.getKey())) {
          fields.putNull(field.getKey());
        } else {
          putBack(field.getValue(), fields.path(field.getKey()));
        }
      }
    }
  }
}

package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** JSON Merge Patch, of RFC 7386. */
public final class MergePatch {
  private MergePatch() {}

  /** Returns a patched copy of {@code target}. */
  public static JsonNode apply(JsonNode target, JsonNode patch) {
    return merge(target.deepCopy(), patch);
  }

  private static JsonNode merge(JsonNode target, JsonNode patch) {
    if (!patch.isObject()) {
      return patch;
    }
    ObjectNode result = target instanceof ObjectNode object ? object : Json.object();
    for (Map.Entry<String, JsonNode> field : patch.properties()) {
      if (field.getValue().isNull()) {
        result.remove(field.getKey());
      } else {
        result.set(field.getKey(), merge(result.path(field.getKey()), field.getValue()));
      }
    }
    return result;
  }

  /** The patch that turns one into the other. */
  public static ObjectNode between(JsonNode before, JsonNode after) {
    ObjectNode patch = Json.object();
    before.propertyNames().stream().filter(name -> !after.has(name)).forEach(patch::putNull);
    for (Map.Entry<String, JsonNode> field : after.properties()) {
      JsonNode old = before.path(field.getKey());
      JsonNode value = field.getValue();
      if (!old.equals(value)) {
        patch.set(field.getKey(), old.isObject() && value.isObject() ? between(old, value) : value);
      }
    }
    return patch;
  }
}

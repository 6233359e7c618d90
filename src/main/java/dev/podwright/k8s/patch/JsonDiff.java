package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Derives a JSON Patch in time that grows with the trees' size. A general diff takes the square of
 * a list's length.
 */
public final class JsonDiff {
  private final ArrayNode operations = Json.MAPPER.createArrayNode();

  /** Keys and indexes, down to the value that is being compared. */
  private final List<Object> path = new ArrayList<>();

  private JsonDiff() {}

  /** The patch from one tree to the other, of add, remove and replace operations only. */
  public static JsonNode between(JsonNode before, JsonNode after) {
    var patch = new JsonDiff();
    patch.compare(before, after);
    return patch.operations;
  }

  private void compare(JsonNode before, JsonNode after) {
    if (before instanceof ObjectNode from && after instanceof ObjectNode to) {
      compareMaps(from, to);
    } else if (before instanceof ArrayNode from
        && after instanceof ArrayNode to
        && !from.path(0).isString()) {
      compareLists(from, to);
    } else if (!before.equals(after)) {
      // A list of words goes whole, since the API server pays for each operation.
      emit("replace", after);
    }
  }

  private void compareMaps(ObjectNode before, ObjectNode after) {
    int kept = 0;
    for (Map.Entry<String, JsonNode> entry : before.properties()) {
      JsonNode value = after.get(entry.getKey());
      kept += value == null ? 0 : 1;
      at(entry.getKey(), entry.getValue(), value);
    }
    if (kept < after.size()) {
      for (Map.Entry<String, JsonNode> entry : after.properties()) {
        if (!before.has(entry.getKey())) {
          at(entry.getKey(), null, entry.getValue());
        }
      }
    }
  }

  /**
   * Items are paired in order. Where the lengths differ, one whose name does not match has come or
   * gone.
   */
  private void compareLists(ArrayNode before, ArrayNode after) {
    int from = 0;
    int to = 0;
    while (from < before.size() || to < after.size()) {
      int growth = (after.size() - to) - (before.size() - from);
      if (growth == 0
          || (from < before.size()
              && to < after.size()
              && isSameItem(before.get(from), after.get(to)))) {
        at(to, before.get(from++), after.get(to++));
      } else if (growth > 0) {
        at(to, null, after.get(to++));
      } else {
        at(to, before.get(from++), null);
      }
    }
  }

  private static boolean isSameItem(JsonNode one, JsonNode other) {
    return one.has("name") ? one.path("name").equals(other.path("name")) : one.equals(other);
  }

  @SuppressWarnings("ReferenceEquality") // A copy shares its leaves with the original.
  private void at(Object step, @Nullable JsonNode before, @Nullable JsonNode after) {
    if (before != after) {
      path.add(step);
      if (before != null && after != null) {
        compare(before, after);
      } else {
        emit(after == null ? "remove" : "add", after);
      }
      path.remove(path.size() - 1);
    }
  }

  private void emit(String operation, @Nullable JsonNode value) {
    var pointer = new StringBuilder(64);
    for (Object step : path) {
      pointer.append('/');
      if (step instanceof String key) {
        pointer.append(
            key.indexOf('~') < 0 && key.indexOf('/') < 0
                ? key
                : key.replace("~", "~0").replace("/", "~1"));
      } else {
        pointer.append((int) step);
      }
    }
    ObjectNode entry = operations.addObject().put("op", operation).put("path", pointer.toString());
    if (value != null) {
      entry.set("value", value);
    }
  }
}

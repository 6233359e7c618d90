package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.ListKeys;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Kubernetes' strategic merge patch. The API server cannot be asked for the result, since it may
 * refuse what has not been mutated yet: a re-applied Job, for one.
 */
public final class StrategicMergePatch {
  private static final String ACTION = "$patch";
  private static final String RETAIN = "$retainKeys";
  private static final String ORDER = "$setElementOrder/";
  private static final String DELETE = "$deleteFromPrimitiveList/";

  private StrategicMergePatch() {}

  /** Returns a patched copy of {@code target}. */
  public static ObjectNode apply(ObjectNode target, JsonNode patch) {
    if (!patch.isObject()) {
      throw new InvalidPatchException(
          InvalidPatchException.Reason.MALFORMED,
          "A strategic merge patch must be a map of fields.");
    }
    return mergeMap(target.deepCopy(), patch);
  }

  private static ObjectNode mergeMap(JsonNode target, JsonNode patch) {
    String action = action(patch);
    ObjectNode result =
        action.isEmpty() && target instanceof ObjectNode object ? object : Json.object();
    if (action.equals("delete")) {
      return result;
    }
    if (patch.has(RETAIN)) {
      result.retain(Json.strings(patch.get(RETAIN)));
    }
    for (Map.Entry<String, JsonNode> field : patch.properties()) {
      String name = field.getKey();
      JsonNode value = field.getValue();
      if (name.startsWith(DELETE)) {
        if (result.get(name.substring(DELETE.length())) instanceof ArrayNode list) {
          list.removeIf(value.valueStream().collect(Collectors.toSet())::contains);
        }
      } else if (name.startsWith(ORDER)) {
        String list = name.substring(ORDER.length());
        if (!patch.has(list) && result.path(list).isArray()) {
          result.set(list, mergeList(list, result.get(list), Json.MAPPER.createArrayNode(), value));
        }
      } else if (value.isNull()) {
        result.remove(name);
      } else if (value.isArray() && !name.equals(RETAIN)) {
        result.set(name, mergeList(name, result.path(name), value, patch.path(ORDER + name)));
      } else if (!name.equals(ACTION) && !name.equals(RETAIN)) {
        result.set(name, value.isObject() ? mergeMap(result.path(name), value) : value);
      }
    }
    return result;
  }

  private static String action(JsonNode patch) {
    String action = Json.text(patch, ACTION);
    if (patch.has(ACTION) && !action.equals("delete") && !action.equals("replace")) {
      throw new InvalidPatchException(
          InvalidPatchException.Reason.MALFORMED,
          ACTION
              + ": "
              + Text.quote(action)
              + " is not a directive. Write \"delete\" or \"replace\".");
    }
    return action;
  }

  private static JsonNode mergeList(String name, JsonNode target, JsonNode patch, JsonNode order) {
    // For a list that is newer than the table, $setElementOrder shows the merge key.
    Optional<String> known =
        ListKeys.mergeKey(name).or(() -> order.path(0).propertyNames().stream().findFirst());
    // The table knows lists by name alone, and a Service's ports, say, are not a container's.
    if (known.isEmpty()
        || patch
            .valueStream()
            .anyMatch(
                item -> !item.has(ACTION) && ListKeys.id(item, known.get()).isMissingNode())) {
      return patch.isEmpty() && order.isArray() ? target : patch;
    }
    String key = known.get();
    boolean replaces =
        !target.isArray() || patch.valueStream().anyMatch(item -> action(item).equals("replace"));
    List<JsonNode> items = new ArrayList<>(replaces ? List.of() : target.valueStream().toList());
    Map<JsonNode, Integer> stored = ListKeys.positions(items, key);
    Set<JsonNode> deleted =
        patch
            .valueStream()
            .filter(item -> action(item).equals("delete"))
            .map(item -> ListKeys.id(item, key))
            .collect(Collectors.toSet());
    items.removeIf(item -> deleted.contains(ListKeys.id(item, key)));
    Map<JsonNode, Integer> present = ListKeys.positions(items, key);
    List<JsonNode> given = patch.valueStream().filter(item -> action(item).isEmpty()).toList();
    for (JsonNode item : given) {

      Integer index = replaces ? null : present.putIfAbsent(ListKeys.id(item, key), items.size());
      if (index == null) {
        items.add(key.isEmpty() ? item : mergeMap(Json.object(), item));
      } else if (!key.isEmpty()) {
        items.set(index, mergeMap(items.get(index), item));
      }
    }
    return replaces
        ? Json.MAPPER.createArrayNode().addAll(items)
        : arrange(items, key, ListKeys.positions(order.isArray() ? order : given, key), stored);
  }

  /**
   * Items that the patch names take its order. Every other item keeps its place relative to them.
   */
  private static ArrayNode arrange(
      List<JsonNode> items,
      String key,
      Map<JsonNode, Integer> wanted,
      Map<JsonNode, Integer> stored) {
    Deque<JsonNode> others =
        items.stream()
            .filter(item -> !wanted.containsKey(ListKeys.id(item, key)))
            .collect(Collectors.toCollection(ArrayDeque::new));
    ArrayNode result = Json.MAPPER.createArrayNode();
    items.stream()
        .filter(item -> wanted.containsKey(ListKeys.id(item, key)))
        .sorted(Comparator.comparing(item -> wanted.getOrDefault(ListKeys.id(item, key), 0)))
        .forEach(
            item -> {
              int was = stored.getOrDefault(ListKeys.id(item, key), -1);
              while (!others.isEmpty()
                  && stored.getOrDefault(ListKeys.id(others.getFirst(), key), Integer.MAX_VALUE)
                      < was) {
                result.add(others.removeFirst());
              }
              result.add(item);
            });
    return result.addAll(others);
  }
}

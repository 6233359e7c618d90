package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.ListKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The fields of an object that one field manager applied, and those that others manage, each as a
 * tree in the form of {@code fieldsV1}.
 */
record ManagedFields(JsonNode own, List<JsonNode> others) {
  static ManagedFields of(ObjectNode object, String manager, String subresource) {
    List<JsonNode> own = new ArrayList<>();
    List<JsonNode> others = new ArrayList<>();
    for (JsonNode entry : object.path("metadata").path("managedFields")) {
      boolean isOwn =
          Json.text(entry, "manager").equals(manager)
              && Json.text(entry, "operation").equals("Apply")
              && Json.text(entry, "subresource").equals(subresource);
      (isOwn ? own : others).add(entry.path("fieldsV1"));
    }
    return new ManagedFields(own.isEmpty() ? Json.object() : own.get(0), others);
  }

  /** The part of a list's managed fields that is about one item. */
  static JsonNode ofItem(JsonNode set, JsonNode item) {
    for (var entry : set.properties()) {
      String key = entry.getKey();
      if (key.equals("v:" + item)
          || (key.startsWith("k:")
              && Json.objectOrEmpty(key.substring(2)).properties().stream()
                  .allMatch(field -> field.getValue().equals(item.path(field.getKey()))))) {
        return entry.getValue();
      }
    }
    return MissingNode.getInstance();
  }

  /** The object without what this manager alone applied and {@code config} no longer has. */
  ObjectNode prune(ObjectNode object, ObjectNode config) {
    ObjectNode copy = object.deepCopy();
    pruneFields(copy, config);
    return copy;
  }

  private void pruneFields(ObjectNode object, JsonNode config) {
    for (String name : List.copyOf(object.propertyNames())) {
      ManagedFields field = descend(set -> set.path("f:" + name));
      JsonNode value = object.get(name);
      if (config.has(name)
          ? field.isAtomic() && value.isArray()
          : field.isOwnedExclusively() && !name.equals("metadata")) {
        object.remove(name);
      } else if (value instanceof ObjectNode map) {
        field.pruneFields(map, config.path(name));
      } else if (value instanceof ArrayNode list) {
        field.pruneItems(list, config.path(name), ListKeys.mergeKey(name).orElse(ListKeys.VALUE));
      }
    }
  }

  private void pruneItems(ArrayNode list, JsonNode config, String key) {
    Map<JsonNode, Integer> configured = ListKeys.positions(config, key);
    list.removeIf(
        item -> {
          ManagedFields fields = descend(set -> ofItem(set, item));
          JsonNode applied = config.path(configured.getOrDefault(ListKeys.id(item, key), -1));
          if (applied.isMissingNode() && fields.isOwnedExclusively()) {
            return true;
          }
          if (item instanceof ObjectNode map) {
            fields.pruneFields(map, applied);
          }
          return false;
        });
  }

  private ManagedFields descend(UnaryOperator<JsonNode> step) {
    return new ManagedFields(
        step.apply(own), others.stream().map(step).filter(JsonNode::isObject).toList());
  }

  private boolean isOwnedExclusively() {
    return own.isObject() && others.isEmpty();
  }

  /** Whether it is managed as a whole, which a custom resource's lists often are. */
  private boolean isAtomic() {
    return (own.isObject() || !others.isEmpty())
        && own.isEmpty()
        && others.stream().allMatch(JsonNode::isEmpty);
  }
}

package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The fields of an object that one field manager applied, and those that others manage, each as a
 * tree in the form of {@code fieldsV1}.
 */
record Ownership(JsonNode own, List<JsonNode> others) {
  static Ownership of(ObjectNode object, String manager, String subresource) {
    Map<Boolean, List<JsonNode>> sets =
        object
            .path("metadata")
            .path("managedFields")
            .valueStream()
            .collect(
                Collectors.partitioningBy(
                    entry ->
                        Json.text(entry, "manager").equals(manager)
                            && Json.text(entry, "operation").equals("Apply")
                            && Json.text(entry, "subresource").equals(subresource),
                    Collectors.mapping(entry -> entry.path("fieldsV1"), Collectors.toList())));
    return new Ownership(
        sets.getOrDefault(true, List.of()).stream().findFirst().orElseGet(Json::object),
        sets.getOrDefault(false, List.of()));
  }

  /** The part of a set that is about one item of its list. */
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
  ObjectNode release(ObjectNode object, ObjectNode config) {
    ObjectNode copy = object.deepCopy();
    releaseFields(copy, config);
    return copy;
  }

  private void releaseFields(ObjectNode object, JsonNode config) {
    for (String name : List.copyOf(object.propertyNames())) {
      Ownership field = descend(set -> set.path("f:" + name));
      JsonNode value = object.get(name);
      if (config.has(name)
          ? field.isAtomic() && value.isArray()
          : field.isOwnAlone() && !name.equals("metadata")) {
        object.remove(name);
      } else if (value instanceof ObjectNode map) {
        field.releaseFields(map, config.path(name));
      } else if (value instanceof ArrayNode list) {
        field.releaseItems(list, config.path(name), ListKeys.of(name).orElse(""));
      }
    }
  }

  private void releaseItems(ArrayNode list, JsonNode config, String key) {
    Map<JsonNode, Integer> configured = ListKeys.positions(config, key);
    list.removeIf(
        item -> {
          Ownership fields = descend(set -> ofItem(set, item));
          JsonNode applied = config.path(configured.getOrDefault(ListKeys.id(item, key), -1));
          if (applied.isMissingNode() && fields.isOwnAlone()) {
            return true;
          }
          if (item instanceof ObjectNode map) {
            fields.releaseFields(map, applied);
          }
          return false;
        });
  }

  private Ownership descend(UnaryOperator<JsonNode> step) {
    return new Ownership(
        step.apply(own), others.stream().map(step).filter(JsonNode::isObject).toList());
  }

  private boolean isOwnAlone() {
    return own.isObject() && others.isEmpty();
  }

  /** Whether it is managed as a whole, which a custom resource's lists often are. */
  private boolean isAtomic() {
    return (own.isObject() || !others.isEmpty())
        && own.isEmpty()
        && others.stream().allMatch(JsonNode::isEmpty);
  }
}

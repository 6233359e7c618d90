package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Carries the difference between two versions of an object over to a configuration for server-side
 * apply, and adds no more than that.
 *
 * @param listsMerge false for a custom resource, where a list that is applied may replace the
 *     stored one
 */
record Graft(boolean listsMerge) {
  /**
   * Where {@code owned}, a tree of managed fields, covers an addition, only what it lists is added.
   */
  ObjectNode onto(JsonNode config, JsonNode before, JsonNode after, JsonNode owned) {
    ObjectNode result = config instanceof ObjectNode object ? object.deepCopy() : Json.object();
    before.propertyNames().stream().filter(name -> !after.has(name)).forEach(result::remove);
    after
        .properties()
        .forEach(
            field -> {
              String name = field.getKey();
              JsonNode old = before.path(name);
              JsonNode value = field.getValue();
              if (old.equals(value)) {
                return;
              }
              JsonNode set = owned.path("f:" + name);
              JsonNode grafted =
                  old.isObject() && value.isObject()
                      ? onto(result.path(name), old, value, set)
                      : old.isArray() && value.isArray()
                          ? ontoList(name, result.path(name), old, value, set)
                          : within(value, set);
              // What only lost fields that the client never sent is no concern of the client's.
              if (result.has(name)
                  || !grafted.isContainer()
                  || !grafted.isEmpty()
                  || value.isEmpty()) {
                result.set(name, grafted);
              }
            });
    return result;
  }

  private JsonNode ontoList(
      String name, JsonNode config, JsonNode before, JsonNode after, JsonNode owned) {
    Optional<String> key =
        ListKeys.of(name)
            .filter(field -> !field.isEmpty() && (listsMerge || config.isArray()))
            .filter(
                field ->
                    Stream.of(config, before, after)
                        .allMatch(list -> ListKeys.positions(list, field).size() == list.size()));
    if (key.isPresent()) {
      return ontoItems(key.get(), config, before, after, owned);
    }
    if (config.size() != before.size()
        || before.size() != after.size()
        || !Stream.of(config, after).flatMap(JsonNode::valueStream).allMatch(JsonNode::isObject)) {
      return after;
    }
    ArrayNode result = Json.MAPPER.createArrayNode();
    for (int i = 0; i < after.size(); i++) {
      result.add(onto(config.get(i), before.get(i), after.get(i), MissingNode.getInstance()));
    }
    return result;
  }

  private ArrayNode ontoItems(
      String key, JsonNode config, JsonNode before, JsonNode after, JsonNode owned) {
    Map<JsonNode, Integer> inConfig = ListKeys.positions(config, key);
    Map<JsonNode, Integer> inBefore = ListKeys.positions(before, key);
    ArrayNode result = Json.MAPPER.createArrayNode();
    for (JsonNode item : after) {
      JsonNode id = item.path(key);
      JsonNode configured = config.path(inConfig.getOrDefault(id, -1));
      JsonNode old = before.path(inBefore.getOrDefault(id, -1));
      JsonNode set = Ownership.ofItem(owned, item);
      if (old.isMissingNode()) {
        result.add(within(item, set));
      } else {
        ObjectNode grafted = onto(configured, old, item, set);
        if (!grafted.isEmpty()) {
          result.add(grafted.set(key, id));
        }
      }
    }
    return result;
  }

  private static JsonNode within(JsonNode value, JsonNode owned) {
    if (owned.isEmpty() || !value.isContainer()) {
      return value;
    }
    if (value.isArray()) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(
              value
                  .valueStream()
                  .filter(item -> Ownership.ofItem(owned, item).isObject())
                  .map(item -> within(item, Ownership.ofItem(owned, item)))
                  .toList());
    }
    ObjectNode kept = Json.object();
    value.properties().stream()
        .filter(field -> owned.has("f:" + field.getKey()))
        .forEach(
            field ->
                kept.set(
                    field.getKey(), within(field.getValue(), owned.get("f:" + field.getKey()))));
    return kept;
  }
}

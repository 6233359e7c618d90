package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.ListKeys;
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
record ApplyConfigurationEditor(boolean listsMerge) {
  /**
   * Returns {@code config} with the changes from {@code before} to {@code after}. Where {@code
   * owned}, a tree of managed fields, covers an addition, only the fields that it lists are added.
   */
  ObjectNode edit(JsonNode config, JsonNode before, JsonNode after, JsonNode owned) {
    ObjectNode result = config instanceof ObjectNode object ? object.deepCopy() : Json.object();
    before.propertyNames().stream().filter(name -> !after.has(name)).forEach(result::remove);
    for (Map.Entry<String, JsonNode> field : after.properties()) {
      String name = field.getKey();
      JsonNode old = before.path(name);
      JsonNode value = field.getValue();
      if (old.equals(value)) {
        continue;
      }
      JsonNode set = owned.path("f:" + name);
      JsonNode edited =
          old.isObject() && value.isObject()
              ? edit(result.path(name), old, value, set)
              : old.isArray() && value.isArray()
                  ? editList(name, result.path(name), old, value, set)
                  : ownedPart(value, set);
      // Do not add an empty map or list just because it lost fields that the client never
      // sent.
      if (result.has(name) || !edited.isContainer() || !edited.isEmpty() || value.isEmpty()) {
        result.set(name, edited);
      }
    }
    return result;
  }

  private JsonNode editList(
      String name, JsonNode config, JsonNode before, JsonNode after, JsonNode owned) {
    Optional<String> key =
        ListKeys.mergeKey(name)
            .filter(field -> !field.isEmpty() && (listsMerge || config.isArray()))
            .filter(
                field ->
                    Stream.of(config, before, after)
                        .allMatch(list -> ListKeys.positions(list, field).size() == list.size()));
    if (key.isPresent()) {
      return editItems(key.get(), config, before, after, owned);
    }
    if (config.size() != before.size()
        || before.size() != after.size()
        || !Stream.of(config, after).flatMap(JsonNode::valueStream).allMatch(JsonNode::isObject)) {
      return after;
    }
    ArrayNode result = Json.MAPPER.createArrayNode();
    for (int i = 0; i < after.size(); i++) {
      result.add(edit(config.get(i), before.get(i), after.get(i), MissingNode.getInstance()));
    }
    return result;
  }

  private ArrayNode editItems(
      String key, JsonNode config, JsonNode before, JsonNode after, JsonNode owned) {
    Map<JsonNode, Integer> inConfig = ListKeys.positions(config, key);
    Map<JsonNode, Integer> inBefore = ListKeys.positions(before, key);
    ArrayNode result = Json.MAPPER.createArrayNode();
    for (JsonNode item : after) {
      JsonNode id = item.path(key);
      JsonNode configured = config.path(inConfig.getOrDefault(id, -1));
      JsonNode old = before.path(inBefore.getOrDefault(id, -1));
      JsonNode set = ManagedFields.ofItem(owned, item);
      if (old.isMissingNode()) {
        result.add(ownedPart(item, set));
      } else {
        ObjectNode edited = edit(configured, old, item, set);
        if (!edited.isEmpty()) {
          result.add(edited.set(key, id));
        }
      }
    }
    return result;
  }

  private static JsonNode ownedPart(JsonNode value, JsonNode owned) {
    if (owned.isEmpty() || !value.isContainer()) {
      return value;
    }
    if (value.isArray()) {
      ArrayNode items = Json.MAPPER.createArrayNode();
      for (JsonNode item : value) {
        if (ManagedFields.ofItem(owned, item) instanceof ObjectNode set) {
          items.add(ownedPart(item, set));
        }
      }
      return items;
    }
    ObjectNode kept = Json.object();
    for (String name : value.propertyNames()) {
      if (owned.has("f:" + name)) {
        kept.set(name, ownedPart(value.get(name), owned.get("f:" + name)));
      }
    }
    return kept;
  }
}

package dev.podwright.feature.defaults;

import dev.podwright.k8s.PodField;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds many fields of one pod, and reads each list only once. It does not see later edits to a
 * list.
 */
public final class PodFieldIndex {
  private final ObjectNode pod;
  private final IdentityHashMap<JsonNode, Map<String, JsonNode>> lists = new IdentityHashMap<>();

  public PodFieldIndex(ObjectNode pod) {
    this.pod = pod;
  }

  /** As {@link PodField#in} gives it. */
  public JsonNode valueOf(PodField field) {
    JsonNode node = pod;
    for (PodField.Step step : field.steps()) {
      node = node.path(step.field());
      if (step.key() != null) {
        node =
            lists
                .computeIfAbsent(node, list -> byKey(step.field(), list))
                .getOrDefault(step.key(), MissingNode.getInstance());
      }
    }
    return node;
  }

  private static Map<String, JsonNode> byKey(String name, JsonNode list) {
    Map<String, JsonNode> items = new HashMap<>();
    if (list.isArray()) {
      list.forEach(item -> items.put(PodField.keyOf(name, item), item));
    }
    return items;
  }

  /** Leaves no empty parent behind. */
  public void removeAll(List<PodField> fields) {
    Set<JsonNode> items = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<PodField> shortened = new LinkedHashSet<>();
    for (PodField field : fields) {
      if (field.last().key() == null) {
        remove(field);
      } else {
        items.add(valueOf(field));
        shortened.add(field.sibling(field.last().field()));
      }
    }
    for (PodField field : shortened) {
      if (valueOf(field) instanceof ArrayNode list && list.removeIf(items::contains).isEmpty()) {
        remove(field);
      }
    }
  }

  private void remove(PodField field) {
    if (valueOf(field.parent()) instanceof ObjectNode parent
        && parent.without(field.last().field()).isEmpty()
        && field.steps().size() > 2
        && field.parent().last().key() == null) {
      remove(field.parent());
    }
  }
}

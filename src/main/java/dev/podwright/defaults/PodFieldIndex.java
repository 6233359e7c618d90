package dev.podwright.defaults;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.PodField;
import dev.podwright.workload.MalformedWorkloadException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads and sets many fields of one pod, and goes through each list only once. It does not see
 * edits that are made past it.
 */
final class PodFieldIndex {
  private final ObjectNode pod;
  private final IdentityHashMap<JsonNode, Map<String, List<JsonNode>>> lists =
      new IdentityHashMap<>();

  PodFieldIndex(ObjectNode pod) {
    this.pod = pod;
  }

  ObjectNode pod() {
    return pod;
  }

  /** The regular ones, and then the init containers. */
  Stream<JsonNode> containers() {
    return Stream.of("containers", "initContainers")
        .flatMap(list -> pod().path("spec").path(list).valueStream());
  }

  /** Its value, or a missing node. Of several items with one key, the last. */
  JsonNode valueOf(PodField field) {
    JsonNode node = pod;
    for (PodField.Step step : field.steps()) {
      node = step(node, step);
    }
    return node;
  }

  /**
   * Each value that a node may use for the field: at least one, which may be a missing node. Only
   * of variables is it sure that the last one counts.
   */
  List<JsonNode> valuesOf(PodField field) {
    PodField.Step last = field.last();
    List<JsonNode> items =
        last.key() == null || last.field().equals("env")
            ? List.of()
            : items(valueOf(field.parent()), last);
    return items.isEmpty() ? List.of(valueOf(field)) : List.copyOf(items);
  }

  /** Whether the pod has the container that the field lies in, if it lies in one. */
  boolean hasContainerOf(PodField field) {
    return field.isContainer()
        || field.container().filter(container -> valueOf(container).isMissingNode()).isEmpty();
  }

  /** The item of one of the pod spec's lists, or a missing node. */
  JsonNode named(String list, String name) {
    return step(pod.path("spec"), new PodField.Step(list, name));
  }

  private JsonNode step(JsonNode parent, PodField.Step step) {
    if (step.key() == null) {
      return parent.path(step.field());
    }
    List<JsonNode> items = items(parent, step);
    return items.isEmpty() ? MissingNode.getInstance() : items.get(items.size() - 1);
  }

  private List<JsonNode> items(JsonNode parent, PodField.Step step) {
    return parent.get(step.field()) instanceof ArrayNode list
        ? byKey(step.field(), list)
            .getOrDefault(ItemKeys.canonical(step.field(), requireNonNull(step.key())), List.of())
        : List.of();
  }

  private Map<String, List<JsonNode>> byKey(String name, ArrayNode list) {
    return lists.computeIfAbsent(
        list,
        unused -> {
          Map<String, List<JsonNode>> items = new HashMap<>();
          for (JsonNode item : list) {
            items.computeIfAbsent(ItemKeys.of(name, item), key -> new ArrayList<>()).add(item);
          }
          return items;
        });
  }

  /** Throws for the first part of the field's path that holds something of the wrong type. */
  void checkParentsOf(PodField field, String prefix) {
    JsonNode node = pod;
    for (int i = 0; i < field.steps().size(); i++) {
      PodField.Step step = field.steps().get(i);
      JsonNode value = node.path(step.field());
      boolean isList = step.key() != null;
      if (!Json.isUnset(value)
          && (isList ? !value.isArray() : i < field.steps().size() - 1 && !value.isObject())) {
        throw new MalformedWorkloadException(
            prefix + new PodField(field.steps().subList(0, i)).then(step.field(), null).pathIn(pod),
            isList ? "must be a list. Start each item with \"- \"." : "must be a map of fields.");
      }
      node = step(node, step);
    }
  }

  /** Makes the parents that are missing, and sets a copy of the value. A new item goes last. */
  void set(PodField field, JsonNode value) {
    ObjectNode parent = pod;
    for (PodField.Step step : field.parent().steps()) {
      parent =
          step(parent, step) instanceof ObjectNode child
              ? child
              : step.key() == null
                  ? parent.putObject(step.field())
                  : (ObjectNode) put(parent, step, Json.object().put("name", step.key()));
    }
    if (field.last().key() == null) {
      parent.set(field.last().field(), value.deepCopy());
    } else {
      put(parent, field.last(), value.deepCopy());
    }
  }

  private JsonNode put(ObjectNode parent, PodField.Step step, JsonNode item) {
    ArrayNode list = Edits.listAt(parent, step.field());
    List<JsonNode> same =
        byKey(step.field(), list)
            .computeIfAbsent(
                ItemKeys.canonical(step.field(), requireNonNull(step.key())),
                key -> new ArrayList<>());
    if (!same.isEmpty()
        && same.get(same.size() - 1) instanceof ObjectNode present
        && item instanceof ObjectNode fields) {
      return present.removeAll().setAll(fields);
    }
    list.add(item);
    same.add(item);
    return item;
  }

  /** Leaves no empty parent behind. The index is of no use afterwards. */
  void removeAll(List<PodField> fields) {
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

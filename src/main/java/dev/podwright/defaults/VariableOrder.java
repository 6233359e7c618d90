package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/**
 * Puts default variables where their references work. The kubelet expands {@code $(NAME)} only for
 * a variable that comes earlier.
 */
final class VariableOrder {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\(([^()]*+)\\)");

  /** By name, the position just after the pod's own variable. */
  private final Map<String, Integer> afterOwn = new HashMap<>();

  private final Map<String, JsonNode> unplaced = new LinkedHashMap<>();
  private final Map<String, Integer> positions = new HashMap<>();
  private final Map<Integer, List<JsonNode>> byPosition = new HashMap<>();

  private VariableOrder() {}

  /**
   * Moves the last {@code added} variables as far forward as their references allow, so that the
   * submitter's can refer to them.
   */
  static void arrange(ArrayNode env, int added) {
    var order = new VariableOrder();
    List<JsonNode> all = env.valueStream().toList();
    List<JsonNode> own = all.subList(0, all.size() - added);
    for (int i = 0; i < own.size(); i++) {
      order.afterOwn.put(Json.text(own.get(i), "name"), i + 1);
    }
    all.subList(own.size(), all.size())
        .forEach(variable -> order.unplaced.put(Json.text(variable, "name"), variable));
    List.copyOf(order.unplaced.keySet()).forEach(order::place);
    env.removeAll();
    for (int i = 0; i <= own.size(); i++) {
      env.addAll(order.byPosition.getOrDefault(i, List.of()));
      if (i < own.size()) {
        env.add(own.get(i));
      }
    }
  }

  /** Returns the first position at which the variable with this name can be referred to. */
  private int place(String name) {
    JsonNode variable = unplaced.remove(name);
    if (variable != null) {
      int position = 0;
      Matcher references = REFERENCE.matcher(Json.text(variable, "value"));
      while (references.find()) {
        position = Math.max(position, references.group(1) == null ? 0 : place(references.group(1)));
      }
      positions.put(name, position);
      byPosition.computeIfAbsent(position, unused -> new ArrayList<>()).add(variable);
    }
    return positions.getOrDefault(name, afterOwn.getOrDefault(name, 0));
  }
}

package dev.podwright.base.json;

import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * How large a tree is.
 *
 * @param values its maps, lists and scalars
 * @param bytes about its length as compact JSON
 */
public record JsonSize(long values, long bytes) {
  public static JsonSize of(JsonNode tree) {
    long[] sums = new long[2];
    add(tree, sums);
    return new JsonSize(sums[0], sums[1]);
  }

  public static JsonSize ofText(String text) {
    return new JsonSize(1, text.length() + 3L);
  }

  private static void add(JsonNode node, long[] sums) {
    sums[0]++;
    sums[1] += Json.text(node).length() + 3;
    if (node instanceof ObjectNode map) {
      for (Map.Entry<String, JsonNode> field : map.properties()) {
        sums[1] += field.getKey().length() + 3;
        add(field.getValue(), sums);
      }
    } else if (node instanceof ArrayNode list) {
      for (int i = 0; i < list.size(); i++) {
        add(list.get(i), sums);
      }
    }
  }
}

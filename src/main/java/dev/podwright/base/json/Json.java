package dev.podwright.base.json;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** The one JSON mapper, and forgiving ways to read a tree. */
public final class Json {
  /** A pod with its managed fields nests about 15 deep. */
  public static final int MAX_DEPTH = 200;

  /**
   * The API server's limit for all of an object's annotations, which it applies only after the
   * mutating webhooks.
   */
  private static final int MAX_ANNOTATION_BYTES = 256 << 10;

  public static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .recyclerPool(JsonRecyclerPools.threadLocalPool())
                  .build())
          .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array(Collection<String> values) {
    ArrayNode array = MAPPER.createArrayNode();
    values.forEach(array::add);
    return array;
  }

  /** The string that it is, or "". */
  public static String text(@Nullable JsonNode node) {
    return node instanceof StringNode text ? text.stringValue() : "";
  }

  /** The string in a field, or "" when there is none. */
  public static String text(JsonNode node, String field) {
    return node instanceof ObjectNode map ? text(map.get(field)) : "";
  }

  /** The string at a path of fields, or "" when there is none. */
  public static String text(JsonNode node, String... fields) {
    JsonNode value = node;
    for (String field : fields) {
      value = value instanceof ObjectNode map ? map.get(field) : null;
    }
    return text(value);
  }

  /** The strings of a list; empty for anything else. */
  public static List<String> strings(JsonNode list) {
    if (!(list instanceof ArrayNode items)) {
      return List.of();
    }
    List<String> values = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      values.add(text(items.get(i)));
    }
    return values;
  }

  /** The entries of a map such as labels; empty for anything else. */
  public static Map<String, String> stringMap(JsonNode map) {
    Map<String, String> values = new LinkedHashMap<>();
    map.properties().forEach(entry -> values.put(entry.getKey(), text(entry.getValue())));
    return values;
  }

  /** Kubernetes reads an explicit null as an unset field. */
  public static boolean isUnset(JsonNode node) {
    return node instanceof MissingNode || node instanceof NullNode;
  }

  /** As compact UTF-8. */
  public static byte[] bytes(JsonNode tree) {
    return MAPPER.writeValueAsBytes(tree);
  }

  /** For JSON that a user may have written, where anything but an object counts as an empty one. */
  public static ObjectNode objectOrEmpty(String text) {
    try {
      return !text.isEmpty() && MAPPER.readTree(text) instanceof ObjectNode object
          ? object
          : object();
    } catch (JacksonException e) {
      return object();
    }
  }

  /** The same for an annotation that Podwright writes, and a submitter may have forged. */
  public static ObjectNode record(String annotation) {
    return objectOrEmpty(annotation.length() > MAX_ANNOTATION_BYTES ? "" : annotation);
  }

  /** Empty for anything but a time as Kubernetes writes one. */
  public static Optional<Instant> instant(JsonNode node) {
    try {
      return node.isString() ? Optional.of(Instant.parse(node.stringValue())) : Optional.empty();
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  /** A copy. Go programs, such as containerd and the kubelet, match field names in any case. */
  public static JsonNode withLowerCaseKeys(JsonNode tree) {
    if (tree.isArray()) {
      return MAPPER
          .createArrayNode()
          .addAll(tree.valueStream().map(Json::withLowerCaseKeys).toList());
    }
    if (!tree.isObject()) {
      return tree;
    }
    ObjectNode copy = object();
    tree.forEachEntry(
        (key, value) -> copy.set(key.toLowerCase(Locale.ROOT), withLowerCaseKeys(value)));
    return copy;
  }
}

package dev.podwright.workload;

import dev.podwright.base.json.Json;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks the types of the fields that Podwright reads or edits, so that nothing else has to. A
 * field's path is put together only for a fault, as that makes its way up.
 */
public final class FieldTypes {
  /**
   * In each of a pod's lists of containers, and among its volumes. Some steps take time with the
   * square of this.
   */
  private static final int MAX_IMAGES = 500;

  private FieldTypes() {}

  static ObjectNode requireMap(JsonNode node, String path) {
    if (node instanceof ObjectNode map) {
      return map;
    }
    throw new MalformedWorkloadException(
        path,
        Json.isUnset(node)
            ? "is missing. Check its spelling and indentation."
            : "must be a map of fields.");
  }

  /** An unset field is an empty list. */
  static JsonNode requireList(JsonNode node, String path) {
    if (!Json.isUnset(node) && !node.isArray()) {
      throw new MalformedWorkloadException(path, "must be a list. Start each item with \"- \".");
    }
    return node;
  }

  public static void checkMetadata(ObjectNode object) {
    JsonNode metadata = object.path("metadata");
    if (!Json.isUnset(metadata)) {
      requireMap(metadata, "metadata");
      stringMap(metadata.path("labels"), "metadata.labels");
      stringMap(metadata.path("annotations"), "metadata.annotations");
    }
  }

  public static void checkTemplate(ObjectNode template, String prefix) {
    try {
      checkMetadata(template);
      spec(requireMap(template.path("spec"), "spec"));
    } catch (MalformedWorkloadException e) {
      throw within(prefix, e);
    }
  }

  public static void checkContainer(JsonNode container, String path) {
    try {
      container(container);
    } catch (MalformedWorkloadException e) {
      throw within(path, e);
    }
  }

  private static void spec(ObjectNode spec) {
    stringMap(spec.path("nodeSelector"), "spec.nodeSelector");
    if (spec.path("containers").isEmpty()) {
      throw new MalformedWorkloadException(
          "spec.containers",
          "must list at least one container. Check its spelling and indentation.");
    }
    containers(spec.path("initContainers"), "spec.initContainers");
    containers(spec.path("containers"), "spec.containers");
    containers(spec.path("ephemeralContainers"), "spec.ephemeralContainers");
    each(spec.path("schedulingGates"), "spec.schedulingGates", gate -> requireMap(gate, ""));
    each(spec.path("imagePullSecrets"), "spec.imagePullSecrets", secret -> requireMap(secret, ""));
    each(
        spec.path("volumes"),
        "spec.volumes",
        volume ->
            string(requireMap(volume, "").path("image").path("reference"), ".image.reference"));
    if (spec.path("volumes").size() > MAX_IMAGES
        && spec.path("volumes").valueStream().filter(volume -> volume.has("image")).count()
            > MAX_IMAGES) {
      throw new MalformedWorkloadException(
          "spec.volumes",
          "lists more than " + MAX_IMAGES + " images. Spread them over several pods.");
    }
  }

  private static void containers(JsonNode list, String path) {
    if (list.size() > MAX_IMAGES) {
      throw new MalformedWorkloadException(
          path, "lists more than " + MAX_IMAGES + " containers. Spread them over several pods.");
    }
    each(list, path, FieldTypes::container);
  }

  private static void container(JsonNode node) {
    ObjectNode container = requireMap(node, "");
    string(container.path("name"), ".name");
    string(container.path("image"), ".image");
    each(container.path("command"), ".command", word -> string(word, ""));
    each(container.path("args"), ".args", word -> string(word, ""));
    each(container.path("volumeMounts"), ".volumeMounts", mount -> requireMap(mount, ""));
  }

  private static void each(JsonNode node, String path, Consumer<JsonNode> check) {
    if (requireList(node, path) instanceof ArrayNode list) {
      for (int i = 0; i < list.size(); i++) {
        try {
          check.accept(list.get(i));
        } catch (MalformedWorkloadException e) {
          throw within(path + "[" + i + "]", e);
        }
      }
    }
  }

  private static void stringMap(JsonNode map, String path) {
    if (!Json.isUnset(map)) {
      for (Map.Entry<String, JsonNode> entry : requireMap(map, path).properties()) {
        if (!entry.getValue().isString()) {
          string(entry.getValue(), path + "." + entry.getKey());
        }
      }
    }
  }

  private static void string(JsonNode value, String path) {
    if (!value.isString() && !Json.isUnset(value)) {
      throw new MalformedWorkloadException(path, "must be a string. Put it in quotes.");
    }
  }

  private static MalformedWorkloadException within(String path, MalformedWorkloadException fault) {
    return new MalformedWorkloadException(
        path + fault.problem().field(), fault.problem().message());
  }
}

package dev.podwright.k8s;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import java.time.Instant;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the metadata of any object. What is absent reads as "". */
public final class Meta {

  /** Above what a kubelet keeps of a container's termination message. */
  private static final int MAX_MESSAGE_BYTES = 8192;

  private Meta() {}

  public static String name(JsonNode object) {
    return Json.text(object, "metadata", "name");
  }

  public static String namespace(JsonNode object) {
    return Json.text(object, "metadata", "namespace");
  }

  /** Its own namespace, or else the one that it is submitted to. */
  public static String namespaceOr(String fallback, JsonNode object) {
    return namespace(object).isEmpty() ? fallback : namespace(object);
  }

  public static String uid(JsonNode object) {
    return Json.text(object, "metadata", "uid");
  }

  public static String resourceVersion(JsonNode object) {
    return Json.text(object, "metadata", "resourceVersion");
  }

  /** The start of a merge patch that fails with a conflict if the object has changed since. */
  public static ObjectNode patchIfUnchanged(JsonNode read) {
    return Json.object()
        .set("metadata", Json.object().put("resourceVersion", resourceVersion(read)));
  }

  public static long generation(JsonNode object) {
    return object.path("metadata").path("generation").longValue(0);
  }

  /** The start of 1970 for an object that has not been stored. */
  public static Instant created(JsonNode object) {
    return Json.instant(object.path("metadata").path("creationTimestamp")).orElse(Instant.EPOCH);
  }

  /** The message in a part of a status, cut to a length that a controller can afford to keep. */
  static String message(JsonNode part) {
    return Text.cut(Json.text(part, "message"), MAX_MESSAGE_BYTES);
  }

  public static String label(JsonNode object, String key) {
    return Json.text(object, "metadata", "labels", key);
  }

  public static String annotation(JsonNode object, String key) {
    return Json.text(object, "metadata", "annotations", key);
  }

  public static boolean isBeingDeleted(JsonNode object) {
    return object.path("metadata").hasNonNull("deletionTimestamp");
  }

  /** An empty value removes the annotation. */
  public static void setAnnotation(ObjectNode object, String key, String value) {
    set(object, "annotations", key, value);
  }

  /** An empty value removes the label. */
  public static void setLabel(ObjectNode object, String key, String value) {
    set(object, "labels", key, value);
  }

  private static void set(ObjectNode object, String field, String key, String value) {
    if (value.equals(Json.text(object, "metadata", field, key))) {
      return;
    }
    ObjectNode metadata = Edits.objectAt(object, "metadata");
    ObjectNode entries = Edits.objectAt(metadata, field);
    if (!value.isEmpty()) {
      entries.put(key, value);
    } else if (entries.without(key).isEmpty()) {
      metadata.remove(field);
    }
  }
}

package dev.podwright.reconcile;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.Cluster;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads and writes the status of Podwright's own kinds. */
public final class Statuses {
  private Statuses() {}

  /** A missing node when the object has no such condition. */
  public static JsonNode condition(JsonNode object, String type) {
    return object
        .path("status")
        .path("conditions")
        .valueStream()
        .filter(condition -> Json.text(condition, "type").equals(type))
        .findFirst()
        .orElseGet(MissingNode::getInstance);
  }

  /** A status record as the API server gives it back: without nulls, and with plain numbers. */
  public static JsonNode json(Record status) {
    ObjectNode json = (ObjectNode) Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(status));
    return json.removeIf(
        value ->
            value.isNull()
                || (value.isArray() && value.isEmpty())
                || (value.isString() && value.stringValue().isEmpty()));
  }

  /** Writes it only if it differs, and says whether it did. */
  public static boolean write(
      Cluster cluster, Resource resource, JsonNode object, JsonNode status) {
    if (status.equals(object.path("status"))) {
      return false;
    }
    Cluster.await(cluster.setStatus(resource, object, status));
    return true;
  }

  /** For a spec that was saved while the webhook was down. */
  public static String unusable(List<Problem> problems) {
    return "The spec cannot be used, and nothing is changed until it is mended. "
        + Text.cut(problems.stream().map(Problem::toString).collect(joining(" ")), 4096);
  }
}

package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.k8s.Resource;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the body of a write, and refuses with 400 what the API server would refuse. */
final class WorkloadBody {
  private WorkloadBody() {}

  /** The body, which must be JSON or YAML. */
  static JsonNode parse(Buffer body, WorkloadAddress target) {
    try {
      SourceFile source =
          SourceFile.read("The request's body", new ByteArrayInputStream(body.getBytes()));
      List<Document> documents = source.documents();
      if (documents.size() != 1) {
        throw new StatusException(
            400,
            "The request's body holds " + documents.size() + " documents. Send one at a time.");
      }
      Document document = documents.get(0);
      // The API server gets a rewritten body, in which it cannot see a repeated field.
      if (target.parameter("fieldValidation").equals("Strict")
          && !document.repetitions().isEmpty()) {
        throw new StatusException(400, document.describe(document.repetitions().get(0)));
      }
      return document.root();
    } catch (BadInputException e) {
      throw new StatusException(400, String.valueOf(e.getMessage()));
    }
  }

  /** The API server takes a missing kind from the path, and so the review must. */
  static ObjectNode requireWorkload(JsonNode node, WorkloadAddress target) {
    if (!(node instanceof ObjectNode object)
        || !(Json.isUnset(node.path("metadata")) || node.path("metadata").isObject())) {
      throw new StatusException(
          400,
          "The request's body is not a Kubernetes object. Send a map with apiVersion, kind and metadata.");
    }
    Resource resource = target.resource();
    Map.of("apiVersion", resource.apiVersion(), "kind", resource.kind())
        .forEach(
            (field, expected) -> {
              if (Json.text(object, field).isEmpty()) {
                object.put(field, expected);
              } else if (!Json.text(object, field).equals(expected)) {
                throw new StatusException(
                    400,
                    field
                        + ": "
                        + Text.quote(Json.text(object, field))
                        + " does not match the request's path. Write "
                        + Text.quote(expected)
                        + ".");
              }
            });
    return object;
  }
}

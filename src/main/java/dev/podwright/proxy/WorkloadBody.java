package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import dev.podwright.base.json.JsonSize;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.k8s.Resource;
import dev.podwright.server.StatusException;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the body of a write, and refuses with 400 what the API server would refuse. */
final class WorkloadBody {
  private static final String NAME = "The request's body";

  private WorkloadBody() {}

  /** The body, which must be JSON or YAML. */
  static JsonNode parse(WorkloadWrite write) {
    byte[] body = write.body().getBytes();
    Optional<JsonSize> size = BodySize.ofJson(body);
    try {
      if (size.isPresent()) {
        write.memory().reserve(NAME, size.get());
        return Json.MAPPER.readTree(body);
      }
      write.memory().reserve(NAME, new JsonSize(0, body.length));
      SourceFile source = SourceFile.read(NAME, new ByteArrayInputStream(body));
      write.memory().reserve(NAME, BodySize.ofYaml(source.text()));
      List<Document> documents = source.documents();
      if (documents.size() != 1) {
        throw new StatusException(
            400,
            "The request's body holds " + documents.size() + " documents. Send one at a time.");
      }
      Document document = documents.get(0);
      // The API server gets a rewritten body, in which it cannot see a repeated field.
      if (write.target().parameter("fieldValidation").equals("Strict")
          && !document.repetitions().isEmpty()) {
        throw new StatusException(400, document.describe(document.repetitions().get(0)));
      }
      return document.root();
    } catch (BadInputException e) {
      throw new StatusException(400, String.valueOf(e.getMessage()));
    } catch (JacksonException | NumberFormatException e) {
      throw new StatusException(
          400, NAME + " has a value that JSON cannot hold. Check its numbers and escapes.");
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
    requireField(object, "apiVersion", resource.apiVersion());
    requireField(object, "kind", resource.kind());
    return object;
  }

  private static void requireField(ObjectNode object, String field, String expected) {
    String given = Json.text(object, field);
    if (given.isEmpty()) {
      object.put(field, expected);
    } else if (!given.equals(expected)) {
      throw new StatusException(
          400,
          "%s: %s does not match the request's path. Write %s."
              .formatted(field, Text.quote(given), Text.quote(expected)));
    }
  }
}

package dev.podwright.k8s.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A map in a kubeconfig, such as a cluster, a user or a context. A field of the wrong type is an
 * error: to ignore {@code as: [bob]} would be to act as someone else. Errors never quote a value.
 *
 * @param file the kubeconfig, to whose folder paths are relative
 * @param path where the map is in the document, such as {@code users[0].user}
 */
record KubeconfigEntry(Path file, Document document, String path, JsonNode node) {
  static KubeconfigEntry root(Path file, Document document) {
    return new KubeconfigEntry(file.toAbsolutePath(), document, "", document.root());
  }

  /** One with values that come from no kubeconfig. Errors name {@code file}. */
  static KubeconfigEntry of(Path file, ObjectNode values) {
    return root(file, new Document(file.toString(), values, "", Map.of(), List.of()));
  }

  boolean has(String field) {
    return node.hasNonNull(field);
  }

  String text(String field) {
    return Json.text(
        checked(field, JsonNode::isString, "must be a string. Put one value in quotes."));
  }

  boolean flag(String field) {
    return checked(field, JsonNode::isBoolean, "must be true or false. Write it without quotes.")
        .booleanValue(false);
  }

  List<String> strings(String field) {
    return Json.strings(
        checked(
            field,
            list -> list.isArray() && list.valueStream().allMatch(JsonNode::isString),
            "must be a list of strings. Write it as [\"a\", \"b\"]."));
  }

  KubeconfigEntry map(String field) {
    return new KubeconfigEntry(
        file,
        document,
        pathTo(field),
        checked(field, JsonNode::isObject, "must be a map. Check the indentation of its fields."));
  }

  List<KubeconfigEntry> maps(String field) {
    JsonNode list =
        checked(
            field,
            value -> value.isArray() && value.valueStream().allMatch(JsonNode::isObject),
            "must be a list of maps. Start each entry with \"- name:\".");
    return IntStream.range(0, list.size())
        .mapToObj(
            i -> new KubeconfigEntry(file, document, pathTo(field) + "[" + i + "]", list.get(i)))
        .toList();
  }

  /**
   * The text that {@code field-data} holds in base64, or else the file that {@code field} names.
   */
  String dataOrFile(String field) {
    String data = text(field + "-data");
    try {
      return data.isEmpty()
          ? fileContent(field)
          : new String(Base64.getDecoder().decode(data.replaceAll("\\s", "")), UTF_8);
    } catch (IllegalArgumentException e) {
      throw problem(
          field + "-data",
          "is not base64. Encode the PEM text with `base64`, or name its file in " + field + ".");
    }
  }

  /** The text of the file that the field names, or "" when it names none. */
  String fileContent(String field) {
    try {
      return text(field).isEmpty() ? "" : SourceFile.read(file.resolveSibling(text(field))).text();
    } catch (InvalidPathException e) {
      throw problem(field, "is not a path. Name a file.");
    } catch (BadInputException e) {
      throw node.path(field).isString() ? problem(field, String.valueOf(e.getMessage())) : e;
    }
  }

  /** The error for this field, with its file and line. */
  BadInputException problem(String field, String message) {
    String where = document.lines().isEmpty() ? document.source() : document.locate(pathTo(field));
    return new BadInputException(where + ": " + Text.printable(pathTo(field)) + ": " + message);
  }

  private JsonNode checked(String field, Predicate<JsonNode> hasType, String otherwise) {
    if (has(field) && !hasType.test(node.get(field))) {
      throw problem(field, otherwise);
    }
    return node.path(field);
  }

  private String pathTo(String field) {
    return path.isEmpty() ? field : path + "." + field;
  }

  @Override
  public String toString() {
    return "KubeconfigEntry[" + file + ", " + path + "]";
  }
}

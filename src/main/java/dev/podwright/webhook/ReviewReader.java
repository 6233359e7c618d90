package dev.podwright.webhook;

import dev.podwright.json.Json;
import dev.podwright.text.BadInputException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads a request's body into a tree of bounded size. A few megabytes of "{}," would otherwise fill
 * the heap.
 */
final class ReviewReader {
  /**
   * A JobSet of 1.5 MiB, which is all that etcd stores, has about half as many in both its
   * versions.
   */
  static final int MAX_VALUES = 200_000;

  private static final JsonNodeFactory NODES = Json.MAPPER.getNodeFactory();

  private final JsonParser parser;
  private int values;

  private ReviewReader(JsonParser parser) {
    this.parser = parser;
  }

  /**
   * Leaves out the objects' {@code managedFields}, which are often most of the body, and which no
   * patch touches.
   *
   * @throws BadInputException when the body is no JSON, or is past a limit
   */
  static JsonNode read(byte[] body) {
    try (JsonParser parser = Json.MAPPER.createParser(body)) {
      JsonToken first = parser.nextToken();
      JsonNode root =
          first == null ? NODES.missingNode() : new ReviewReader(parser).value(first, false);
      if (parser.nextToken() != null) {
        throw new BadInputException("The body goes on after its JSON. Send one AdmissionReview.");
      }
      return root;
    } catch (JacksonException | NumberFormatException e) {
      throw new BadInputException(
          "The body is not JSON, or nests deeper than "
              + Json.MAX_DEPTH
              + " levels. Send an AdmissionReview.",
          e);
    }
  }

  private JsonNode value(JsonToken token, boolean isMetadata) {
    if (++values > MAX_VALUES) {
      throw new BadInputException(
          "The body holds more than " + MAX_VALUES + " values. Make the workload smaller.");
    }
    return switch (token) {
      case START_OBJECT -> map(isMetadata);
      case START_ARRAY -> {
        ArrayNode list = NODES.arrayNode();
        for (JsonToken next = parser.nextToken();
            next != JsonToken.END_ARRAY;
            next = parser.nextToken()) {
          list.add(value(next, false));
        }
        yield list;
      }
      case VALUE_STRING -> NODES.stringNode(parser.getString());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(token == JsonToken.VALUE_TRUE);
      case VALUE_NUMBER_INT ->
          switch (parser.getNumberType()) {
            case INT -> NODES.numberNode(parser.getIntValue());
            case LONG -> NODES.numberNode(parser.getLongValue());
            default -> NODES.numberNode(parser.getBigIntegerValue());
          };
      case VALUE_NUMBER_FLOAT -> NODES.numberNode(parser.getDecimalValue());
      default -> NODES.nullNode();
    };
  }

  private ObjectNode map(boolean isMetadata) {
    ObjectNode map = NODES.objectNode();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      JsonToken token = parser.nextToken();
      if (isMetadata && token == JsonToken.START_ARRAY && name.equals("managedFields")) {
        parser.skipChildren();
      } else {
        map.set(name, value(token, name.equals("metadata")));
      }
    }
    return map;
  }
}

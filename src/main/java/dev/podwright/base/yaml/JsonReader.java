package dev.podwright.base.yaml;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads one JSON value, or several in a row as {@code jq} writes them. */
final class JsonReader {
  private static final ObjectReader READER =
      Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final JsonParser parser;
  private final Map<String, Integer> lines = new HashMap<>();
  private final List<String> repeated = new ArrayList<>();

  private JsonReader(JsonParser parser) {
    this.parser = parser;
  }

  static List<Document> read(SourceFile source, boolean withComments) {
    ObjectReader json = withComments ? READER.with(JsonReadFeature.ALLOW_JAVA_COMMENTS) : READER;
    List<Document> documents = new ArrayList<>();
    try (JsonParser parser = json.createParser(source.text())) {
      while (parser.nextToken() != null) {
        var reader = new JsonReader(parser);
        JsonNode root = reader.value("");
        // Its text is not kept, since not all JSON means the same in a stream of YAML documents.
        documents.add(new Document(source.name(), root, "", reader.lines, reader.repeated));
      }
    } catch (JacksonException e) {
      String line =
          e.getLocation() == null || e.getLocation().getLineNr() < 1
              ? ""
              : ":" + e.getLocation().getLineNr();
      String words =
          e.getOriginalMessage().replaceFirst("(?s)(, from `| \\(start marker| \\(for ).*", "");
      throw new BadInputException(
          "%s%s: is not valid JSON (%s). Check its commas, quotes and brackets."
              .formatted(source.name(), line, Text.printable(Text.cut(words, 200))),
          e);
    }
    return documents;
  }

  private JsonNode value(String path) {
    lines.putIfAbsent(path, parser.currentTokenLocation().getLineNr());
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      ObjectNode object = Json.object();
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        String name = parser.currentName();
        String field = Document.child(path, name);
        lines.put(field, parser.currentTokenLocation().getLineNr());
        parser.nextToken();
        if (object.replace(name, value(field)) != null) {
          repeated.add(field);
        }
      }
      return object;
    }
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      ArrayNode array = Json.MAPPER.createArrayNode();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        array.add(value(Document.child(path, array.size())));
      }
      return array;
    }
    return READER.readTree(parser);
  }
}

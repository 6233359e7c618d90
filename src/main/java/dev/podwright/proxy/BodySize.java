package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import dev.podwright.base.json.JsonSize;
import dev.podwright.server.StatusException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadFeature;

/**
 * Measures the tree that a body would become, without building it. A few megabytes of "{}," would
 * fill the heap. Counting stops once it is past {@link WriteMemory#MAX_VALUES}.
 */
final class BodySize {
  /** The YAML reader also keeps the path and the line of each value. */
  private static final int WEIGHT_OF_YAML_NODE = 2;

  private static final LoadSettings YAML =
      LoadSettings.builder()
          .setCodePointLimit(WriteQueue.MAX_BODY_BYTES)
          .setBufferSize(1 << 16)
          .build();

  /** A YAML node that has begun, and the size of all that came before it. */
  private record Begun(NodeEvent event, long values, long bytes) {}

  private BodySize() {}

  /** Empty unless it is one JSON map or list, with no field written twice. */
  static Optional<JsonSize> ofJson(byte[] body) {
    try (JsonParser parser =
        Json.MAPPER
            .reader()
            .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .createParser(body)) {
      JsonToken token = parser.nextToken();
      if (token == null || !token.isStructStart()) {
        return Optional.empty();
      }
      long values = 1;
      while (!parser.streamReadContext().inRoot() && values <= WriteMemory.MAX_VALUES) {
        token = parser.nextToken();
        values += token.isStructStart() || token.isScalarValue() ? 1 : 0;
      }
      return values > WriteMemory.MAX_VALUES || parser.nextToken() == null
          ? Optional.of(new JsonSize(values, body.length))
          : Optional.empty();
    } catch (JacksonException e) {
      return Optional.empty();
    }
  }

  /** With its aliases expanded. */
  static JsonSize ofYaml(String text) {
    Map<String, JsonSize> anchors = new HashMap<>();
    Deque<Begun> open = new ArrayDeque<>();
    long values = 0;
    long bytes = 0;
    try {
      // This parser refuses some tabs that kubectl reads as spaces.
      for (Event event : new Parse(YAML).parseString(text.replace('\t', ' '))) {
        if (event instanceof AliasEvent alias) {
          JsonSize size = anchors.getOrDefault(alias.getAlias().getValue(), new JsonSize(1, 0));
          values += size.values();
          bytes += size.bytes();
        } else if (event instanceof NodeEvent node) {
          open.push(new Begun(node, values, bytes));
          values += WEIGHT_OF_YAML_NODE;
          bytes += node instanceof ScalarEvent scalar ? scalar.getValue().length() : 0;
        }
        if (event instanceof ScalarEvent || event instanceof CollectionEndEvent) {
          Begun begun = open.pop();
          var size = new JsonSize(values - begun.values(), bytes - begun.bytes());
          begun.event().getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), size));
        }
        if (open.size() > Json.MAX_DEPTH) {
          throw new StatusException(
              400,
              "The request's body nests deeper than "
                  + Json.MAX_DEPTH
                  + " levels. Make it flatter.");
        }
        if (values > WriteMemory.MAX_VALUES) {
          break;
        }
      }
    } catch (YamlEngineException e) {
      throw new StatusException(
          400,
          "The request's body is not valid JSON or YAML"
              + (e instanceof MarkedYamlEngineException marked
                  ? marked
                      .getProblemMark()
                      .map(mark -> " at line " + (mark.getLine() + 1))
                      .orElse("")
                  : "")
              + ". Check its quotes, brackets and indentation.");
    }
    return new JsonSize(values, bytes);
  }
}

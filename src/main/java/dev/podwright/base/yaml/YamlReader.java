package dev.podwright.base.yaml;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Builds JSON trees from the YAML parser's events, with anchors and merge keys expanded. */
final class YamlReader {
  /** Bounds what aliases may expand to, in one document. */
  private static final int MAX_VALUES = 2_000_000;

  private static final Pattern DOCUMENT_START =
      Pattern.compile("^(?=---(\\s|$))", Pattern.MULTILINE | Pattern.UNIX_LINES);
  private static final LoadSettings SETTINGS =
      LoadSettings.builder().setCodePointLimit(SourceFile.MAX_BYTES).setBufferSize(1 << 16).build();

  /** An anchored value, with what it costs to copy. */
  private record Anchored(JsonNode value, int size, int depth) {}

  private final String source;
  private final int firstLine;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private final Map<String, Integer> lines = new HashMap<>();
  private final List<String> repeated = new ArrayList<>();
  private int values;
  private int deepest;

  private YamlReader(String source, int firstLine, Iterator<Event> events) {
    this.source = source;
    this.firstLine = firstLine;
    this.events = events;
  }

  /** Splits the text first, as kubectl does, so that each document can be given back as written. */
  static List<Document> read(SourceFile source) {
    List<Document> documents = new ArrayList<>();
    int line = 1;
    for (String part : DOCUMENT_START.split(source.text(), -1)) {
      // A directive such as %YAML belongs to the next document, and changes nothing for kubectl.
      if (!part.lines()
          .allMatch(text -> text.isBlank() || text.startsWith("#") || text.startsWith("%"))) {
        documents.addAll(readPart(source.name(), part, line));
      }
      line += (int) part.chars().filter(c -> c == '\n').count();
    }
    return documents;
  }

  private static List<Document> readPart(String name, String part, int firstLine) {
    List<Document> documents = new ArrayList<>();
    try {
      Iterator<Event> events = new Parse(SETTINGS).parseString(part).iterator();
      while (events.hasNext()) {
        if (events.next().getEventId() == Event.ID.DocumentStart) {
          var reader = new YamlReader(name, firstLine, events);
          JsonNode root = reader.value(events.next(), "", 0);
          if (!root.isNull()) {
            documents.add(
                new Document(
                    name,
                    root,
                    part.replaceFirst("^---[ \\t]*\\n?", ""),
                    reader.lines,
                    reader.repeated));
          }
        }
      }
    } catch (MarkedYamlEngineException e) {
      int line = e.getProblemMark().map(Mark::getLine).orElse(0);
      // Text pasted from a web page has these, and the parser's message does not mention them.
      boolean pasted =
          part.lines()
              .limit(line + 1L)
              .skip(Math.max(0, line - 1))
              .anyMatch(text -> text.contains("\u00a0"));
      throw invalid(
          name,
          firstLine + line,
          pasted ? "there is a no-break space on this line or the one before" : e.getProblem());
    } catch (YamlEngineException e) {
      throw invalid(name, firstLine, Text.reason(e));
    }
    return documents;
  }

  private static BadInputException invalid(String name, int line, String reason) {
    return new BadInputException(
        name
            + ":"
            + line
            + ": is not valid YAML ("
            + Text.printable(Text.cut(reason, 200))
            + "). Check its quotes, and indent with spaces.");
  }

  private JsonNode value(Event event, String path, int depth) {
    lines.putIfAbsent(path, line(event));
    if (event instanceof AliasEvent alias) {
      Anchored anchored = anchors.get(alias.getAlias().getValue());
      if (anchored == null) {
        throw mistake(
            event,
            "the alias *"
                + Text.printable(alias.getAlias().getValue())
                + " has no anchor before it in this document. Define the anchor first.");
      }
      charge(event, anchored.size(), depth + anchored.depth());
      return anchored.value().deepCopy();
    }
    int valuesBefore = values;
    int deepestBefore = deepest;
    deepest = 0;
    charge(event, 1, depth);
    JsonNode value =
        switch (event.getEventId()) {
          case MappingStart -> mapping(path, depth);
          case SequenceStart -> sequence(path, depth);
          default -> scalar((ScalarEvent) event);
        };
    ((NodeEvent) event)
        .getAnchor()
        .ifPresent(
            anchor ->
                anchors.put(
                    anchor.getValue(),
                    new Anchored(value, values - valuesBefore, deepest - depth)));
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  private void charge(Event event, int size, int depth) {
    values += size;
    deepest = Math.max(deepest, depth);
    if (values > MAX_VALUES || depth >= Json.MAX_DEPTH) {
      throw mistake(
          event,
          "the document has more than "
              + MAX_VALUES
              + " values or "
              + Json.MAX_DEPTH
              + " levels, with its aliases expanded. Make it smaller.");
    }
  }

  private static JsonNode scalar(ScalarEvent event) {
    boolean typed =
        event.getTag().map(tag -> tag.matches(".*:(int|float|bool|null)")).orElse(event.isPlain());
    return typed
        ? YamlScalars.resolve(event.getValue())
        : JsonNodeFactory.instance.stringNode(event.getValue());
  }

  private JsonNode sequence(String path, int depth) {
    ArrayNode array = Json.MAPPER.createArrayNode();
    for (Event item = events.next();
        item.getEventId() != Event.ID.SequenceEnd;
        item = events.next()) {
      array.add(value(item, Document.child(path, array.size()), depth + 1));
    }
    return array;
  }

  private JsonNode mapping(String path, int depth) {
    ObjectNode object = Json.object();
    Set<String> written = new HashSet<>();
    for (Event key = events.next(); key.getEventId() != Event.ID.MappingEnd; key = events.next()) {
      if (!(key instanceof ScalarEvent scalar)) {
        throw mistake(
            key,
            "a key must be plain text. If this is a template such as {{ .Values.x }}, render it first.");
      }
      String field = Document.child(path, scalar.getValue());
      lines.put(field, line(key));
      JsonNode value = value(events.next(), field, depth + 1);
      if (scalar.isPlain() && scalar.getValue().equals("<<")) {
        merge(key, value, object);
      } else {
        object.set(scalar.getValue(), value);
        if (!written.add(scalar.getValue())) {
          repeated.add(field);
        }
      }
    }
    return object;
  }

  /** A map's own keys win over merged ones, and earlier merged maps over later ones. */
  private void merge(Event key, JsonNode value, ObjectNode into) {
    for (JsonNode map : value.isArray() ? value.values() : List.of(value)) {
      if (!map.isObject()) {
        throw mistake(key, "<< merges maps only. Give it an alias of a map, or a list of those.");
      }
      map.properties().forEach(entry -> into.putIfAbsent(entry.getKey(), entry.getValue()));
    }
  }

  private int line(Event event) {
    return firstLine + event.getStartMark().map(Mark::getLine).orElse(0);
  }

  private BadInputException mistake(Event event, String message) {
    return new BadInputException(source + ":" + line(event) + ": " + message);
  }
}

package dev.podwright.base.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Builds JSON trees from the YAML parser's events, with anchors and merge keys expanded. */
final class YamlReader {
  /** In one document. A key counts as a value. */
  private static final int MAX_VALUES = 4_000_000;

  // What aliases may add to one file.
  private static final int MAX_COPIED_VALUES = 500_000;
  private static final int MAX_COPIED_CHARS = 16 << 20;

  private static final String STANDARD_TAG = "tag:yaml.org,2002:";
  private static final Pattern LINE_BREAK = Pattern.compile("\\R");
  private static final Pattern DOCUMENT_START =
      Pattern.compile("^(?=---([\\s#]|$))", Pattern.MULTILINE | Pattern.UNIX_LINES);

  /** An anchored value, with what it costs to copy. {@code asKey} is null unless it is a scalar. */
  private record Anchored(
      JsonNode value, @Nullable String asKey, int size, long chars, int depth) {}

  /** What the aliases of a file have added so far. */
  private static final class Copied {
    long values;
    long chars;
  }

  private final String source;
  private final int firstLine;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private final Map<String, Integer> lines = new HashMap<>();
  private final List<String> repeated = new ArrayList<>();
  private final Copied copied;
  private int values;
  private long chars;
  private int deepest;

  private YamlReader(String source, int firstLine, Iterator<Event> events, Copied copied) {
    this.copied = copied;
    this.source = source;
    this.firstLine = firstLine;
    this.events = events;
  }

  /** Splits the text first, as kubectl does, so that each document can be given back as written. */
  static List<Document> read(SourceFile source) {
    List<Document> documents = new ArrayList<>();
    var copied = new Copied();
    int line = 1;
    for (String part : DOCUMENT_START.split(source.text(), -1)) {
      if (!isOnlyComments(part)) {
        documents.addAll(readPart(source.name(), part, line, copied));
      }
      line += (int) part.chars().filter(c -> c == '\n').count();
    }
    return documents;
  }

  /** A directive such as %YAML belongs to the next document, and changes nothing for kubectl. */
  private static boolean isOnlyComments(String part) {
    return LINE_BREAK
        .splitAsStream(part)
        .allMatch(line -> line.isBlank() || line.startsWith("#") || line.startsWith("%"));
  }

  /** The parser copies its buffer each time that it refills it, so a long text gets a large one. */
  static Iterable<Event> parse(String text) {
    return new Parse(
            LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setBufferSize(Math.min(text.length() + 2, Math.max(1 << 20, text.length() / 8)))
                .build())
        .parseString(text);
  }

  /** Rewrites a document so that the parser, which follows YAML 1.2, reads what kubectl reads. */
  private static String forParser(String name, String part, int firstLine) {
    String text =
        (part.endsWith("\n") ? part : part + "\n")
            .replaceFirst("^---#", "--- #")
            .replace('\u0085', '\n');
    int mark = text.indexOf("\n\uFEFF");
    if (mark >= 0) {
      throw invalid(
          name,
          firstLine + 1 + (int) text.chars().limit(mark).filter(c -> c == '\n').count(),
          "the line starts with an invisible byte order mark");
    }
    if (!YamlDialect.matters(text)) {
      return text;
    }
    var dialect = new YamlDialect(text);
    OptionalInt line = dialect.lineOfUnicodeBreak();
    if (line.isPresent()) {
      throw new BadInputException(
          name
              + ":"
              + (firstLine + line.getAsInt())
              + ": holds the invisible character U+2028 or U+2029, which kubectl takes for a line break. Remove it, or write it as \\L or \\P in double quotes.");
    }
    return dialect.forParser();
  }

  private static List<Document> readPart(String name, String part, int firstLine, Copied copied) {
    List<Document> documents = new ArrayList<>();
    int started = 0;
    try {
      Iterator<Event> events = parse(forParser(name, part, firstLine)).iterator();
      while (events.hasNext()) {
        if (events.next().getEventId() == Event.ID.DocumentStart) {
          started++;
          var reader = new YamlReader(name, firstLine, events, copied);
          JsonNode root = reader.value(events.next(), "", 0);
          if (!root.isNull()) {
            documents.add(new Document(name, root, "", reader.lines, reader.repeated));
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
    return started == 1 && !documents.isEmpty()
        ? List.of(documents.get(0).writtenAs(part.replaceFirst("^---[ \\t]*\\n?", "")))
        : documents;
  }

  private static BadInputException invalid(String name, int line, String reason) {
    return new BadInputException(
        "%s:%s: is not valid YAML (%s). Check its quotes, and indent with spaces."
            .formatted(name, line, Text.printable(Text.cut(reason, 200))));
  }

  private JsonNode value(Event event, String path, int depth) {
    lines.putIfAbsent(path, line(event));
    if (event instanceof AliasEvent alias) {
      return copy(alias, depth).value().deepCopy();
    }
    long charsBefore = chars;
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
    Optional<Anchor> anchor = ((NodeEvent) event).getAnchor();
    if (anchor.isPresent()) {
      String asKey =
          event instanceof ScalarEvent scalar ? YamlScalars.asKey(value, scalar.getValue()) : null;
      anchors.put(
          anchor.get().getValue(),
          new Anchored(value, asKey, values - valuesBefore, chars - charsBefore, deepest - depth));
    }
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  /** Finds what an alias stands for, and charges a copy of it. */
  private Anchored copy(AliasEvent alias, int depth) {
    Anchored anchored = anchors.get(alias.getAlias().getValue());
    if (anchored == null) {
      throw mistake(
          alias,
          "the alias *"
              + Text.printable(alias.getAlias().getValue())
              + " has no anchor before it in this document. Define the anchor first.");
    }
    charge(alias, anchored.size(), depth + anchored.depth());
    chars += anchored.chars();
    copied.values += anchored.size();
    copied.chars += anchored.chars();
    if (copied.values > MAX_COPIED_VALUES || copied.chars > MAX_COPIED_CHARS) {
      throw mistake(
          alias,
          "the aliases of this file expand to more than %s values or %s MiB of text. Use fewer aliases, or split the file."
              .formatted(MAX_COPIED_VALUES, MAX_COPIED_CHARS >> 20));
    }
    return anchored;
  }

  private void charge(Event event, int size, int depth) {
    values += size;
    deepest = Math.max(deepest, depth);
    if (values > MAX_VALUES || depth >= Json.MAX_DEPTH) {
      throw mistake(
          event,
          "the document has more than %s values or %s levels, with its aliases expanded. Make it smaller."
              .formatted(MAX_VALUES, Json.MAX_DEPTH));
    }
  }

  private JsonNode scalar(ScalarEvent event) {
    String text = event.getValue();
    chars += text.length();
    return switch (event.getTag().orElse("")) {
      case "" -> event.isPlain() ? YamlScalars.resolve(text) : StringNode.valueOf(text);
      case STANDARD_TAG + "int",
          STANDARD_TAG + "float",
          STANDARD_TAG + "bool",
          STANDARD_TAG + "null" ->
          YamlScalars.resolve(text);
      case STANDARD_TAG + "binary" -> StringNode.valueOf(decodeBase64(event));
      default -> StringNode.valueOf(text);
    };
  }

  private String decodeBase64(ScalarEvent event) {
    try {
      return new String(Base64.getDecoder().decode(event.getValue().replace("\n", "")), UTF_8);
    } catch (IllegalArgumentException e) {
      throw mistake(event, "a !!binary value must be base64. Encode it, or remove the tag.");
    }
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
      String name = key(key, depth);
      String field = Document.child(path, name);
      lines.put(field, line(key));
      JsonNode value = value(events.next(), field, depth + 1);
      if (isMerge(key)) {
        for (Map.Entry<String, JsonNode> entry : merged(key, value).entrySet()) {
          if (object.replace(entry.getKey(), entry.getValue()) != null) {
            lines.put(Document.child(path, entry.getKey()), line(key));
          }
        }
      } else {
        object.set(name, value);
        if (!written.add(name)) {
          repeated.add(field);
        }
      }
    }
    return object;
  }

  private String key(Event key, int depth) {
    String name = null;
    if (key instanceof AliasEvent alias) {
      name = copy(alias, depth).asKey();
    } else if (key instanceof ScalarEvent scalar) {
      name = YamlScalars.asKey(value(key, "", depth), scalar.getValue());
    }
    if (name == null) {
      throw mistake(
          key,
          "a key must be plain text. If this is a template such as {{ .Values.x }}, render it first.");
    }
    return name;
  }

  private static boolean isMerge(Event key) {
    return key instanceof ScalarEvent scalar
        && scalar.getValue().equals("<<")
        && scalar
            .getTag()
            .map(tag -> tag.equals("!") || tag.equals(STANDARD_TAG + "merge"))
            .orElse(scalar.isPlain());
  }

  /**
   * The fields that a {@code <<} brings. In a list of maps, the earlier one wins. Unlike the YAML
   * specification, kubectl lets them replace whatever was written before the {@code <<}.
   */
  private Map<String, JsonNode> merged(Event key, JsonNode value) {
    Map<String, JsonNode> fields = new LinkedHashMap<>();
    for (JsonNode map : value.isArray() ? value.values() : List.of(value)) {
      if (!map.isObject()) {
        throw mistake(key, "<< merges maps only. Give it an alias of a map, or a list of those.");
      }
      map.properties().forEach(entry -> fields.putIfAbsent(entry.getKey(), entry.getValue()));
    }
    return fields;
  }

  private int line(Event event) {
    return firstLine + event.getStartMark().map(Mark::getLine).orElse(0);
  }

  private BadInputException mistake(Event event, String message) {
    return new BadInputException(source + ":" + line(event) + ": " + message);
  }
}

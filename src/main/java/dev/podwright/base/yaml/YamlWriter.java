package dev.podwright.base.yaml;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.events.DocumentEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ImplicitTuple;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.events.StreamEndEvent;
import org.snakeyaml.engine.v2.events.StreamStartEvent;
import tools.jackson.databind.JsonNode;

/** Writes a tree as YAML that kubectl reads back as the same tree. */
public final class YamlWriter {
  private static final DumpSettings SETTINGS = DumpSettings.builder().setSplitLines(false).build();

  /** Dates, base-60 numbers and the like, which some YAML 1.1 reader takes for other than text. */
  private static final Pattern AMBIGUOUS =
      Pattern.compile("[-+.]?[0-9][-0-9:._TtZ +]*|[-+]?\\.(?i:inf|nan)|<<|=");

  /**
   * What kubectl would misread, or refuse, if the emitter wrote it as it is: control characters,
   * the line breaks of YAML 1.1, the byte order mark, and a tab at the start of a block of text.
   */
  private static final Pattern NEEDS_ESCAPE =
      Pattern.compile("[\\p{Cc}\\u2028\\u2029\\uFEFF\\uFFFE\\uFFFF&&[^\\n\\t]]|\\A\\n*+\\t");

  /** Those of them that the emitter does not escape even within double quotes. */
  private static final Pattern LEFT_UNESCAPED = Pattern.compile("[\\x7f\\u2028\\u2029\\uFEFF]");

  private YamlWriter() {}

  public static String write(JsonNode root) {
    List<Event> events = new ArrayList<>();
    events.add(new StreamStartEvent());
    events.add(new DocumentStartEvent(false, Optional.empty(), Map.of()));
    add(root, events);
    events.add(new DocumentEndEvent(false));
    events.add(new StreamEndEvent());
    return LEFT_UNESCAPED
        .matcher(new Present(SETTINGS).emitToString(events.iterator()))
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }

  private static void add(JsonNode node, List<Event> events) {
    if (node.isObject()) {
      events.add(new MappingStartEvent(Optional.empty(), Optional.empty(), true, FlowStyle.BLOCK));
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        events.add(string(field.getKey()));
        add(field.getValue(), events);
      }
      events.add(new MappingEndEvent());
    } else if (node.isArray()) {
      events.add(new SequenceStartEvent(Optional.empty(), Optional.empty(), true, FlowStyle.BLOCK));
      node.forEach(item -> add(item, events));
      events.add(new SequenceEndEvent());
    } else {
      events.add(
          node.isString()
              ? string(node.stringValue())
              : scalar(node.toString(), ScalarStyle.PLAIN));
    }
  }

  /** The emitter itself falls back to quotes where the style asked for cannot hold the text. */
  private static Event string(String text) {
    if (!YamlScalars.resolve(text).isString()
        || AMBIGUOUS.matcher(text).matches()
        || NEEDS_ESCAPE.matcher(text).find()) {
      return scalar(text, ScalarStyle.DOUBLE_QUOTED);
    }
    return scalar(text, text.contains("\n") ? ScalarStyle.LITERAL : ScalarStyle.PLAIN);
  }

  private static Event scalar(String text, ScalarStyle style) {
    return new ScalarEvent(
        Optional.empty(), Optional.empty(), new ImplicitTuple(true, true), text, style);
  }
}

package dev.podwright.base.yaml;

import java.util.BitSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/**
 * The characters on which kubectl and the parser differ. kubectl takes a tab between two tokens for
 * a space, and U+2028 and U+2029 for line breaks. It knows a few more escapes, and takes a block of
 * text that holds only spaces, as a template writes for an empty value. What each means depends on
 * whether it is within a value, so a first pass finds where the values are.
 */
final class YamlDialect {
  private static final Pattern SPECIAL = Pattern.compile("[\\t\\u2028\\u2029]|\\\\[LP']");

  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\LP'])");

  /** The header of a block of text, and the lines of spaces that follow it. */
  private static final Pattern BLANK_START =
      Pattern.compile("([|>][-+]?(?:[ \\t]++#[^\\n|>]*+|[ \\t]*+))(\\n[ \\n]*\\n)");

  /** What to write after a backslash, for each escape that the parser lacks. */
  private static final Map<Character, String> ESCAPES =
      Map.of('L', "u2028", 'P', "u2029", '\'', "x27", '\t', "t");

  private final int[] text;

  // Each of these holds positions in the text.
  private final BitSet plain = new BitSet();
  private final BitSet quoted = new BitSet();
  private final BitSet doubleQuoted = new BitSet();
  private final BitSet block = new BitSet();
  private final BitSet inEmptyBlock = new BitSet();
  private final BitSet inBrackets = new BitSet();

  /** The end of the line on which the first pass failed, or else of the text. */
  private int understood;

  static boolean matters(String document) {
    return SPECIAL.matcher(document).find() || BLANK_START.matcher(document).find();
  }

  YamlDialect(String document) {
    text = document.codePoints().toArray();
    understood = text.length;
    int depth = 0;
    int opened = 0;
    try {
      for (Event event : YamlReader.parse(standIn(document))) {
        int start = event.getStartMark().map(Mark::getIndex).orElse(0);
        int end = event.getEndMark().map(Mark::getIndex).orElse(0);
        if (event instanceof ScalarEvent scalar) {
          markValue(scalar, afterProperties(start, end), end);
        } else if (event instanceof CollectionStartEvent collection && collection.isFlow()) {
          opened = depth == 0 ? start : opened;
          depth++;
        } else if (event instanceof CollectionEndEvent && depth > 0) {
          depth--;
          if (depth == 0) {
            inBrackets.set(opened, end);
          }
        }
      }
    } catch (MarkedYamlEngineException e) {
      // The second pass reports it.
      understood = endOfLine(e.getProblemMark().map(Mark::getIndex).orElse(0));
    }
  }

  /** A text that the parser accepts, and whose values are in the same places. */
  private static String standIn(String document) {
    String spacesFirst =
        BLANK_START
            .matcher(document.replace('\t', ' '))
            .replaceAll(
                found -> "$1" + found.group(2).replace("\n", "") + found.group(2).replace(" ", ""));
    return ESCAPE
        .matcher(spacesFirst)
        .replaceAll(
            found ->
                switch (found.group(1)) {
                  case "L", "P" -> "xx";
                  case "'" -> "x'";
                  default -> "$0";
                });
  }

  /** The document as the parser needs it. A tab that indents stays, and is an error. */
  String forParser() {
    var result = new StringBuilder(text.length);
    boolean indenting = true;
    boolean escaped = false;
    for (int i = 0; i < text.length; i++) {
      indenting = text[i] == '\n' || (indenting && isBlank(i));
      String escape = escaped && text[i] < 128 ? ESCAPES.get((char) text[i]) : null;
      if (escape != null) {
        result.append(escape);
      } else if (text[i] != ' ' || !inEmptyBlock.get(i)) {
        result.appendCodePoint(text[i] == '\t' && separates(i, indenting) ? ' ' : text[i]);
      }
      escaped = !escaped && text[i] == '\\' && doubleQuoted.get(i);
    }
    return result.toString();
  }

  private boolean separates(int tab, boolean indenting) {
    if (tab >= understood || quoted.get(tab) || block.get(tab)) {
      return false;
    }
    return indenting
        ? inBrackets.get(tab) || (plain.get(tab) && text[tab - 1] != '\n')
        : !plain.get(tab);
  }

  /**
   * The line, from 0, of the first U+2028 or U+2029 that kubectl would read differently. Only
   * within quotes, and with no white space next to it, is it the same character to both.
   */
  OptionalInt lineOfUnicodeBreak() {
    return IntStream.range(0, text.length)
        .filter(i -> text[i] == 0x2028 || text[i] == 0x2029)
        .filter(i -> !quoted.get(i) || !isOrdinary(text[i - 1]) || !isOrdinary(text[i + 1]))
        .map(at -> (int) IntStream.range(0, at).filter(i -> text[i] == '\n').count())
        .findFirst();
  }

  private void markValue(ScalarEvent scalar, int start, int end) {
    switch (scalar.getScalarStyle()) {
      case LITERAL, FOLDED -> {
        int body = Math.min(endOfLine(start), end);
        block.set(body, end);
        inEmptyBlock.set(body, end, scalar.getValue().chars().allMatch(c -> c == '\n'));
      }
      case SINGLE_QUOTED -> quoted.set(start, end);
      case DOUBLE_QUOTED -> {
        quoted.set(start, end);
        doubleQuoted.set(start, end);
      }
      default -> plain.set(start, end);
    }
  }

  /** Skips a value's anchor and tag, with the comments and white space after them. */
  private int afterProperties(int start, int end) {
    int at = start;
    while (at < end && "&!# \t\n".indexOf(text[at]) >= 0) {
      if (text[at] == '#') {
        at = endOfLine(at);
      }
      while (at < end && !isBlank(at) && text[at] != '\n') {
        at++;
      }
      at++;
    }
    return Math.min(at, end);
  }

  private int endOfLine(int from) {
    int at = from;
    while (at < text.length && text[at] != '\n') {
      at++;
    }
    return at;
  }

  private boolean isBlank(int at) {
    return text[at] == ' ' || text[at] == '\t';
  }

  private static boolean isOrdinary(int character) {
    return " \t\n\\".indexOf(character) < 0;
  }
}

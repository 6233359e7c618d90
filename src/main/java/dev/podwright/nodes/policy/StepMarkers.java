package dev.podwright.nodes.policy;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Makes a pattern's work countable. A pattern such as {@code (|)(|)(|)...} backtracks without
 * reading a character, so an empty lookahead is put wherever that can happen. It always matches,
 * and under transparent bounds it asks the input for its length, which {@link LinePattern} counts.
 */
final class StepMarkers {
  private static final String MARKER = "(?=)";

  /** Only what matches no character can repeat more often, and that gains nothing by it. */
  private static final int MAX_REPEATS = LinePattern.MAX_LINE_BYTES + 1;

  private static final String ESCAPE = "\\\\Q.*?(?:\\\\E|\\z)|\\\\[pPxN]\\{[^}]*}|\\\\c?.";
  private static final String CLASS_START = "(?<open>\\[\\^?]?)";
  private static final Pattern IN_CLASS =
      Pattern.compile(CLASS_START + "|" + ESCAPE + "|.", Pattern.DOTALL);
  private static final Pattern TOKEN =
      Pattern.compile(
          CLASS_START
              + "|(?<anchor>[$^]|\\\\b\\{g}|\\\\[bBAGZzk1-9])"
              + "|(?<flags>\\(\\?[a-zA-Z-]*\\))"
              + "|(?<group>\\((?:\\?(?:[a-zA-Z-]*:|<?[=!]|>|<\\w+>))?)"
              + "|\\{(?<least>\\d+)(?<most>,\\d*)?}|"
              + ESCAPE
              + "|.",
          Pattern.DOTALL);

  /** With the flag x, spaces and comments may stand inside any token. */
  private static final Pattern COMMENTS_FLAG = Pattern.compile("\\(\\?[a-zA-Z]*x");

  private StepMarkers() {}

  /** A pattern that matches the same lines. One with the flag x gets no markers. */
  static Pattern addTo(Pattern pattern) {
    try {
      return COMMENTS_FLAG.matcher(pattern.pattern()).find()
          ? pattern
          : Pattern.compile(mark(pattern.pattern()));
    } catch (PatternSyntaxException e) {
      return pattern;
    }
  }

  private static String mark(String text) {
    var marked = new StringBuilder();
    Matcher token = TOKEN.matcher(text);
    boolean afterAtom = false;
    for (int at = 0; token.find(at); ) {
      at = token.group("open") == null ? token.end() : endOfClass(text, token.end());
      String piece = text.substring(token.start(), at);
      if (token.group("least") != null) {
        // Java lets a count follow nothing, and then repeats the empty text.
        marked
            .append(afterAtom ? "" : MARKER)
            .append('{')
            .append(Math.min(Integer.parseInt(token.group("least")), MAX_REPEATS))
            .append(text, token.end("least"), at);
        afterAtom = false;
      } else if (!piece.equals("\\Q\\E")) {
        marked
            .append(token.group("anchor") == null ? "" : MARKER)
            .append(piece)
            .append(token.group("group") == null ? "" : MARKER);
        afterAtom = token.group("flags") == null && !"*+?|".contains(piece);
      }
    }
    return marked.toString();
  }

  private static int endOfClass(String text, int from) {
    Matcher token = IN_CLASS.matcher(text);
    int at = from;
    for (int depth = 1; depth > 0 && token.find(at); at = token.end()) {
      if (token.group("open") != null) {
        depth++;
      } else if (token.group().equals("]")) {
        depth--;
      }
    }
    return at;
  }
}

package dev.podwright.nodes.policy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.base.text.Text;
import java.time.Duration;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A user's regular expression, searched for in a line of a log within a limit on steps. */
public final class LinePattern {
  /** A pattern sees no more of a line. */
  static final int MAX_LINE_BYTES = 1024;

  /**
   * Some tens of milliseconds. A search for {@code .*a.*b} in the longest line takes about a tenth
   * of it.
   */
  static final int MAX_STEPS = 10_000_000;

  private static final Logger LOG = LoggerFactory.getLogger(LinePattern.class);

  private final String text;
  private final String origin;
  private final Pattern pattern;
  private final Cache<String, Boolean> warnedLately =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(10)).build();

  /**
   * Throws {@link java.util.regex.PatternSyntaxException} for a text that is not a regular
   * expression.
   *
   * @param origin the policy and the field, for the warning
   */
  LinePattern(String text, String origin) {
    this.text = text;
    this.origin = origin;
    this.pattern = StepMarkers.addTo(Pattern.compile(text));
  }

  String text() {
    return text;
  }

  /** A search that passes the limit counts as no match, and is logged. */
  boolean isFoundIn(String line) {
    try {
      return pattern
          .matcher(new CountedLine(Text.cut(line, MAX_LINE_BYTES)))
          .useTransparentBounds(true)
          .find();
    } catch (TooManySteps | StackOverflowError e) {
      if (warnedLately.asMap().putIfAbsent(text, true) == null) {
        LOG.warn(
            "{}: {} passed the limit of {} steps on one line, which counts as no match. Simplify the pattern: avoid a repetition inside another, such as (.*a)+.",
            origin,
            Text.quote(text),
            MAX_STEPS);
      }
      return false;
    }
  }

  private static final class TooManySteps extends RuntimeException {
    TooManySteps() {
      super(null, null, false, false);
    }
  }

  /**
   * Each read of a character is a step. So is each of {@link StepMarkers}, which reads the length.
   */
  private static final class CountedLine implements CharSequence {
    private final String line;
    private int steps;

    CountedLine(String line) {
      this.line = line;
    }

    private void step() {
      if (++steps > MAX_STEPS) {
        throw new TooManySteps();
      }
    }

    @Override
    public char charAt(int index) {
      step();
      return line.charAt(index);
    }

    @Override
    public int length() {
      step();
      return line.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return line.subSequence(start, end);
    }

    @Override
    public String toString() {
      return line;
    }
  }
}

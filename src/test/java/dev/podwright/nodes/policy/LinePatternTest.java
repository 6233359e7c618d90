package dev.podwright.nodes.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LinePatternTest {
  private static final List<String> PIECES =
      List.of(
          "a", "b", "1", ".", "(", "(", ")", ")", "(?:", "(?=", "(?<!", "(?>", "(?<n>", "(?i)", "|",
          "*", "+", "?", "{2}", "{0,1}", "{1,}", "[", "[^", "]", "]", "&&", "-", "^", "$", "\\b",
          "\\1", "\\k<n>", "\\(", "\\\\", "\\Q", "\\E", "\\p{L}", "\\x{61}", "\\c(");

  static Stream<String> endless() {
    return Stream.of(
        "(.*a){25}$x",
        "(|)".repeat(60) + "(?!)",
        "^?".repeat(60) + "(?!)",
        "((){2000000000}){2000000000}(?!)",
        "(?x) (.*a){25} $x");
  }

  @ParameterizedTest
  @MethodSource("endless")
  void aSearchThatWouldNotEndIsNoMatch(String pattern) {
    assertThat(new LinePattern(pattern, "test").isFoundIn("a".repeat(200))).isFalse();
  }

  @Test
  void anOrdinaryQuadraticSearchFitsTheLimit() {
    assertThat(new LinePattern("(.*mlx5.*fatal)|end$", "test").isFoundIn("x".repeat(1000) + "end"))
        .isTrue();
  }

  @Test
  void aPatternMatchesTheLinesThatJavaMatches() {
    var random = new Random(1);
    int compared = 0;
    for (int i = 0; i < 20_000; i++) {
      String text =
          random
              .ints(1 + random.nextInt(7), 0, PIECES.size())
              .mapToObj(PIECES::get)
              .collect(Collectors.joining());
      Pattern plain;
      try {
        plain = Pattern.compile(text);
      } catch (PatternSyntaxException e) {
        continue;
      }
      compared++;
      var bounded = new LinePattern(text, "test");
      for (String line : List.of("", "a", "aa1", "Ab", "b(a)", "=", "?", "]^$", "\\h")) {
        assertThat(bounded.isFoundIn(line))
            .as("%s in %s", text, line)
            .isEqualTo(plain.matcher(line).find());
      }
    }
    assertThat(compared).isGreaterThan(2000);
  }
}

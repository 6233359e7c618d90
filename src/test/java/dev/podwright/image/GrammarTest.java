package dev.podwright.image;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Holds the grammar's loops to its regular expressions, on every short text of the characters that
 * matter.
 */
class GrammarTest {
  private static final String LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
  private static final String SEGMENT = "[a-z0-9]+(?:(?:__|[._]|-+)[a-z0-9]+)*";

  private static void assertAgree(String regex, Consumer<String> check, String alphabet) {
    Pattern pattern = Pattern.compile(regex);
    List<String> texts = List.of("");
    for (int length = 0; length <= 5; length++) {
      assertThat(texts).allMatch(text -> passes(check, text) == pattern.matcher(text).matches());
      texts =
          length == 5
              ? texts
              : texts.stream()
                  .flatMap(text -> alphabet.chars().mapToObj(c -> text + (char) c))
                  .toList();
    }
  }

  private static boolean passes(Consumer<String> check, String text) {
    try {
      check.accept(text);
      return true;
    } catch (InvalidReferenceException e) {
      return false;
    }
  }

  @Test
  void hosts() {
    assertAgree(
        "(?:" + LABEL + "(?:\\." + LABEL + ")*|\\[[a-fA-F0-9:]+])(?::[0-9]+)?|" + SEGMENT,
        Grammar::checkHost,
        "Z1.-_:[]é");
  }

  @Test
  void paths() {
    assertAgree(SEGMENT + "(?:/" + SEGMENT + ")*", Grammar::checkPath, "aZ1.-_/é");
  }

  @Test
  void tags() {
    assertAgree("\\w[\\w.-]*", tag -> Grammar.split("x:" + tag), "Z1.-_+é");
  }
}

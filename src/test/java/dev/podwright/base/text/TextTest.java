package dev.podwright.base.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @Property(seed = "1", tries = 200)
  void cutsWithinTheLimitAndBetweenCharacters(
      @ForAll @IntRange(max = 40) int length, @ForAll @IntRange(min = 4, max = 100) int limit) {
    String text = "aé漢😀".repeat(length);
    String cut = Text.cut(text, limit);
    assertThat(cut.getBytes(UTF_8).length)
        .isLessThanOrEqualTo(limit)
        .isGreaterThan(Math.min(limit, length * 10) - 4);
    assertThat(text).startsWith(cut.replace("...", ""));
  }

  @Test
  void quotedTextCannotLeaveItsLineOrItsQuotes() {
    assertThat(Text.quote("a\nb\u001b[31m\"" + (char) 0x202e))
        .isEqualTo("\"a\\nb\\u001b[31m\\\"\\u202e\"");
  }

  @ParameterizedTest
  @CsvSource({
    "allow,allow,0",
    "alow,allow,1",
    "mdoe,mode,2",
    "kitten,sitting,3",
    "xmatch,matchx,2",
    "'',mode,4"
  })
  void theEditDistanceIsTheSameInBothDirections(String one, String other, int edits) {
    assertThat(Text.editDistance(one, other)).isEqualTo(edits);
    assertThat(Text.editDistance(other, one)).isEqualTo(edits);
  }

  @ParameterizedTest
  @CsvSource({
    "team-*,team-a,true",
    "team-*,team,false",
    "*,,true",
    "a*b*c,abc,true",
    "a*b*c,acb,false",
    "ab*ba,aba,false",
    "a.c,abc,false"
  })
  void globs(String glob, String name, boolean matches) {
    assertThat(Globs.matches(glob, name == null ? "" : name)).isEqualTo(matches);
  }

  @Test
  void aSlugIsCutAndNeitherBeginsNorEndsWithAHyphen() {
    assertThat(Text.slug("_Train Model.v2", 40, "run")).isEqualTo("train-model-v2");
    assertThat(Text.slug("train model", 6, "run")).isEqualTo("train");
    assertThat(Text.slug("__", 40, "run")).isEqualTo("run");
  }
}

package dev.podwright.defaults;

import dev.podwright.k8s.PodField;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * An entry of {@code locked} or {@code overridable}. Keys may hold dots, so it is never split: a
 * field's own steps are read off its front.
 *
 * @param dotted the entry without brackets, quotes or escapes
 */
record LockPattern(String dotted) {
  private static final Pattern BRACKETS =
      Pattern.compile("\\.?\\[(?:[a-zA-Z]++=)?[\"']?([^\\]\"']*+)[\"']?]");

  static LockPattern parse(String text) {
    return new LockPattern(
        BRACKETS
            .matcher(text.strip())
            .replaceAll(".$1")
            .replace("\\.", ".")
            .replace("\"", "")
            .replaceFirst("^\\.", ""));
  }

  /** Whether it names the setting, a parent of it, or a part of it. */
  boolean names(PodSetting setting) {
    List<String> words = new ArrayList<>();
    for (PodField.Step step : setting.field().steps()) {
      words.add(step.field());
      if (step.key() != null) {
        words.add(step.label());
      }
    }
    String rest = dotted + ".";
    for (String word : words) {
      if (rest.isEmpty()) {
        return true;
      }
      if (rest.startsWith(word + ".")) {
        rest = rest.substring(word.length() + 1);
      } else if (rest.startsWith("*.") || word.equals("*")) {
        rest = rest.substring(rest.indexOf('.') + 1);
      } else {
        return false;
      }
    }
    return rest.isEmpty() || setting.value().has(rest.substring(0, rest.indexOf('.')));
  }
}

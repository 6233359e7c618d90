package dev.podwright.base.yaml;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Writes random YAML in the many spellings that people and tools use. Some of it is invalid. */
final class GeneratedYaml {
  private static final List<String> PLAIN =
      List.of(
          ("a|image|two words|a\tb|a#b|a:b|http://h:80/p|--flag=x|-x|é😀|~|null|Null|nULL|y|N|yes|oN|Off|TRUE"
                  + "|0|-0|+7|010|08|0o17|0O17|0x1F|-0X1f|0b11|0b-1|1_000|1_|_1|+_1|1.|1.0|1.50|3.10|.5|.5_0|._5"
                  + "|1e3|1E-7|1e0003|1e400|1e21|12:30|2026-01-01|1.2.3|500m|9223372036854775807"
                  + "|0x1ffffffffffffffff|99999999999999999999|=")
              .split("\\|", -1));
  private static final List<String> QUOTED =
      List.of(
          "''",
          "'it''s'",
          "'a\tb'",
          "\"yes\"",
          "\"<<\"",
          "\"\\t\\e\\0\\N\\L\\_\\x41\\u00e9\\U0001F600\"",
          "\"a\u2028b\"",
          "\"a # b\"",
          "\"\\P\\'\\\t\\\\L\\\\'\"",
          "'\\L\\'",
          "!!str 12",
          "!!int '12'",
          "!!float 1",
          "! 12",
          "!own 12",
          "!!binary aGk=");
  private static final List<String> PIECES =
      List.of(
          "", " ", "  ", "\n", "\n", "\r", "\t", "#", " #", ":", ": ", "- ", "? ", "---", "...",
          "y", "0", "7", "0x", "0b", "0O", "e3", ".", "_", "-", "+", "~", "'", "\"", "\\", "*", "&",
          "!", "|", ">", "<<", "{", "]", ",", "%", "@", "`", "a", "é", "😀", "\0", "\u001b",
          "\u007f", "\u0080", "\u0085", "\u00a0", "\u2028", "\u2029", "\uFEFF", "\uFFFD", "\uFFFE",
          "\uFFFF");

  private final Random random;
  private final List<String> maps = new ArrayList<>();
  private final List<String> scalars = new ArrayList<>();

  GeneratedYaml(Random random) {
    this.random = random;
  }

  /** A file of one object with this name. */
  String file(String name) {
    maps.clear();
    scalars.clear();
    String text =
        pick(
                "",
                "",
                "---\n",
                "---# c\n",
                "--- \t# c\n",
                "# c\n---\n---\n",
                "\uFEFF",
                "# c\n---\n\uFEFF")
            + "apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: "
            + name
            + "}\nspec:\n"
            + map("  ", 2);
    text = random.nextInt(5) == 0 ? text.stripTrailing() : text + pick("", "", "...\n", "---\n");
    return random.nextInt(5) == 0 ? text.replace("\n", "\r\n") : text;
  }

  /** Any text at all. */
  String text() {
    return IntStream.range(0, random.nextInt(6)).mapToObj(i -> pick(PIECES)).collect(joining());
  }

  String plain() {
    return pick(PLAIN);
  }

  private String map(String indent, int depth) {
    var text = new StringBuilder();
    for (int i = random.nextInt(4); i >= 0; i--) {
      text.append(indent);
      if (random.nextInt(5) == 0) {
        String merged = random.nextBoolean() ? merged() : "[" + merged() + ", " + merged() + "]";
        text.append(pick("<<", "<<", "!!merge <<"))
            .append(':')
            .append(gap())
            .append(merged)
            .append(end());
      } else {
        text.append(key()).append(pick(":", ":", ":", "\t:")).append(value(indent, depth));
      }
    }
    return text.toString();
  }

  private String merged() {
    return maps.isEmpty() || random.nextBoolean() ? flowMap() : "*" + pick(maps);
  }

  /** Keys of different types that have the same text are left out: kubectl keeps either. */
  private String key() {
    return pick("a", "a", "b", "'b'", "c", "on", "N", "010", "3.10", "1e7", "\"<<\"", "two words");
  }

  private String value(String indent, int depth) {
    String inner = indent + "  ";
    return switch (random.nextInt(depth == 0 ? 6 : 9)) {
      case 0, 1 -> gap() + anchoredScalar() + end();
      case 2 -> gap() + flowMap() + end();
      case 3 ->
          gap()
              + "["
              + scalar()
              + ","
              + pick(" ", "\t", "\n" + inner, "\n\t\t")
              + scalar()
              + "]"
              + end();
      case 4 ->
          gap()
              + pick("|", "|-", "|+", ">", ">-", "|2")
              + pick("", " # c", "\t# c")
              + IntStream.range(0, 1 + random.nextInt(3))
                  .mapToObj(i -> "\n" + inner + pick("a", "k:\tv", "# b", "a\t", "", "---"))
                  .collect(joining())
              + pick("\n", "\n" + inner + "\tz\n");
      case 5 ->
          gap()
              + pick("a\n%sb", "a\n%s\tb", "'a\n\n%s\tb'", "\"a\\\n%sb\"").formatted(inner)
              + end();
      case 6 ->
          end() + indent + "- " + scalar() + end() + indent + "-" + "\n" + map(inner, depth - 1);
      default -> {
        String body = map(inner, depth - 1);
        maps.add("m" + maps.size());
        yield gap() + "&" + maps.get(maps.size() - 1) + end() + body;
      }
    };
  }

  private String anchoredScalar() {
    if (random.nextInt(4) > 0) {
      return scalars.isEmpty() || random.nextBoolean() ? scalar() : "*" + pick(scalars);
    }
    scalars.add("s" + scalars.size());
    return "&" + scalars.get(scalars.size() - 1) + gap() + scalar();
  }

  private String flowMap() {
    return "{" + key() + ":" + gap() + scalar() + "," + gap() + key() + ": " + scalar() + "}";
  }

  private String scalar() {
    return pick(random.nextInt(3) == 0 ? QUOTED : PLAIN);
  }

  private String gap() {
    return pick(" ", " ", " ", "  ", "\t", " \t ");
  }

  private String end() {
    return pick("\n", "\n", "\n", "\n\n", " \n", "\t\n", " # c\n", "\t# c\n", " # c\u0085");
  }

  private String pick(String... choices) {
    return pick(List.of(choices));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

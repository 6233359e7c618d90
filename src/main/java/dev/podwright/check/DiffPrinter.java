package dev.podwright.check;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.podwright.base.yaml.YamlWriter;
import dev.podwright.console.Terminal;
import java.util.List;
import picocli.CommandLine.Help.Ansi.Style;
import tools.jackson.databind.JsonNode;

/** Prints a unified diff of two objects, both written as YAML in the same way. */
public final class DiffPrinter {
  private static final int CONTEXT_LINES = 3;

  private DiffPrinter() {}

  static List<String> diff(String beforeName, JsonNode before, String afterName, JsonNode after) {
    List<String> old = YamlWriter.write(before).lines().toList();
    return UnifiedDiffUtils.generateUnifiedDiff(
        beforeName,
        afterName,
        old,
        DiffUtils.diff(old, YamlWriter.write(after).lines().toList()),
        CONTEXT_LINES);
  }

  public static void print(Terminal terminal, JsonNode before, JsonNode after) {
    print(terminal, diff("submitted", before, "admitted", after));
  }

  static void print(Terminal terminal, List<String> diff) {
    for (String line : diff) {
      terminal.print(
          switch (line.charAt(0)) {
            case '+' -> terminal.paint(Style.fg_green, line);
            case '-' -> terminal.paint(Style.fg_red, line);
            case '@' -> terminal.paint(Style.fg_cyan, line);
            default -> line;
          });
    }
  }
}

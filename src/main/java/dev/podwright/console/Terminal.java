package dev.podwright.console;

import static java.util.Objects.requireNonNullElse;

import java.io.InputStream;
import java.io.PrintStream;

/**
 * A command's streams. Results go to {@code out}, and messages to {@code err}.
 *
 * @param interactive whether {@code err} is a terminal
 */
public record Terminal(
    InputStream in, PrintStream out, PrintStream err, boolean colour, boolean interactive) {
  public enum Style {
    BOLD(1),
    DIM(2),
    RED(31),
    GREEN(32),
    YELLOW(33),
    CYAN(36);

    private final int code;

    Style(int code) {
      this.code = code;
    }
  }

  /** The launcher says which streams are terminals. */
  public static boolean isInteractive() {
    return Boolean.getBoolean("podwright.interactive") && !"dumb".equals(System.getenv("TERM"));
  }

  public static boolean supportsColour() {
    return Boolean.getBoolean("podwright.terminal")
        && requireNonNullElse(System.getenv("NO_COLOR"), "").isEmpty()
        && !"dumb".equals(System.getenv("TERM"));
  }

  public Terminal withColour(boolean wanted) {
    return new Terminal(in, out, err, wanted, interactive);
  }

  public String paint(Style style, String text) {
    return colour ? "\u001b[" + style.code + "m" + text + "\u001b[0m" : text;
  }
}

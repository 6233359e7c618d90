package dev.podwright.console;

import static java.util.Objects.requireNonNullElse;

import java.io.InputStream;
import java.io.PrintStream;
import picocli.CommandLine.Help.Ansi.Style;

/**
 * A command's streams. Results go to {@code out}, and messages to {@code err}.
 *
 * @param interactive whether {@code err} is a terminal
 */
public record Terminal(
    InputStream in, PrintStream out, PrintStream err, boolean colour, boolean interactive) {
  /** The launcher script finds out which streams are terminals, and sets these properties. */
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

  public void warn(String message) {
    err.println("Warning: " + message);
  }

  /** Does not use picocli's markup, so that a user's text is never read as markup. */
  public String paint(Style style, String text) {
    return colour ? style.on() + text + Style.reset.on() : text;
  }
}

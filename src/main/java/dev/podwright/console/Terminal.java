package dev.podwright.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.text.FailureException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import picocli.CommandLine.Help.Ansi.Style;
import tools.jackson.databind.JsonNode;

/**
 * A command's streams. Results go to {@code out}, and messages to {@code err}.
 *
 * @param interactive whether {@code err} is a terminal
 */
public record Terminal(
    InputStream in, PrintStream out, PrintStream err, boolean colour, boolean interactive) {
  /** The program's own. The launcher script finds out which are terminals, and sets properties. */
  public static Terminal standard() {
    boolean capable = !"dumb".equals(System.getenv("TERM"));
    boolean wantsColour = requireNonNullElse(System.getenv("NO_COLOR"), "").isEmpty();
    // Manifests are UTF-8 whatever the locale says.
    return new Terminal(
        System.in,
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        capable && wantsColour && Boolean.getBoolean("podwright.terminal"),
        capable && Boolean.getBoolean("podwright.interactive"));
  }

  public Terminal withColour(boolean wanted) {
    return new Terminal(in, out, err, wanted, interactive);
  }

  /** Prints a line of the result. */
  public void print(String line) {
    out.println(line);
  }

  public void printJson(JsonNode result) {
    print(result.toPrettyString());
  }

  /** Prints a line that is not part of the result. */
  public void say(String message) {
    err.println(message);
  }

  public void warn(String message) {
    say("Warning: " + message);
  }

  /** Fails if a result could not be written. {@code consequence} is a clause. */
  public void requireOutput(String consequence) {
    if (out.checkError()) {
      throw new FailureException("Standard output cannot be written, so " + consequence + ".");
    }
  }

  /** Does not use picocli's markup, so that a user's text is never read as markup. */
  public String paint(Style style, String text) {
    return colour ? style.on() + text + Style.reset.on() : text;
  }
}

package dev.podwright.doctor;

import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import picocli.CommandLine.Help.Ansi.Style;

/**
 * One thing that was checked. {@link Doctor} fills in {@code check}, and {@code remedy} is empty
 * when all is well.
 */
public record Diagnosis(String check, Status status, String message, String remedy) {
  /** A warning is for what could not be checked, or does no harm yet. */
  public enum Status {
    OK,
    WARNING,
    FAILED
  }

  static Diagnosis ok(String message) {
    return new Diagnosis("", Status.OK, message, "");
  }

  static Diagnosis warning(String message, String remedy) {
    return new Diagnosis("", Status.WARNING, message, remedy);
  }

  static Diagnosis failed(String message, String remedy) {
    return new Diagnosis("", Status.FAILED, message, remedy);
  }

  Diagnosis of(String name) {
    return new Diagnosis(name, status, message, remedy);
  }

  public void print(Terminal terminal) {
    String mark =
        switch (status) {
          case OK -> terminal.paint(Style.fg_green, "ok     ");
          case WARNING -> terminal.paint(Style.fg_yellow, "warning");
          case FAILED -> terminal.paint(Style.fg_red, "FAILED ");
        };
    terminal.print(mark + " " + check + ": " + Text.printable(Text.cut(message, 4000)));
    if (!remedy.isEmpty()) {
      terminal.print("        " + Text.printable(remedy));
    }
  }
}

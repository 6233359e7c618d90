package dev.podwright.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestWatcher;
import org.opentest4j.TestAbortedException;

/**
 * Says in one place which tests a build skipped, and why. As a JUnit extension, it notes each in
 * the file that the property "skipped.file" names. Maven runs {@link #main} on that file last.
 */
public final class SkippedTests implements TestWatcher, LifecycleMethodExecutionExceptionHandler {
  @Override
  public void testAborted(ExtensionContext test, Throwable cause) {
    note(test, String.valueOf(cause.getMessage()));
  }

  @Override
  public void testDisabled(ExtensionContext test, Optional<String> reason) {
    note(test, reason.orElse("They are disabled."));
  }

  @Override
  public void handleBeforeAllMethodExecutionException(ExtensionContext tests, Throwable cause)
      throws Throwable {
    if (cause instanceof TestAbortedException) {
      testAborted(tests, cause);
    }
    throw cause;
  }

  private static synchronized void note(ExtensionContext test, String why) {
    String file = System.getProperty("skipped.file");
    if (file == null) {
      return;
    }
    String line = test.getRequiredTestClass().getSimpleName() + " " + why.replace('\n', ' ');
    try {
      Files.write(
          Path.of(file), List.of(line), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The report on these notes, each of which is a class's name, a space and the reason. */
  static String report(List<String> notes) {
    Map<String, Set<String>> classesByReason = new TreeMap<>();
    for (String note : notes) {
      String[] parts = note.split(" ", 2);
      classesByReason.computeIfAbsent(parts[1], why -> new TreeSet<>()).add(parts[0]);
    }
    var report = new StringBuilder("Tests that were skipped, and why:\n");
    classesByReason.forEach(
        (why, classes) ->
            report
                .append("\n- ")
                .append(why)
                .append("\n  In ")
                .append(String.join(", ", classes))
                .append("\n"));
    return report.append("\ndocs/development.md says how to install what they need.").toString();
  }

  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    if (Files.exists(file)) {
      System.out.println(report(Files.readAllLines(file)));
      Files.delete(file);
    }
  }
}

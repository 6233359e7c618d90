package dev.podwright.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.console.Terminal;
import dev.podwright.support.Shell;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.Stream;

/** Runs a command within the test's own JVM. */
public final class InProcess {
  private InProcess() {}

  public static Shell.Result run(String input, Object... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int status =
        Main.run(
            new Terminal(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                false,
                false),
            Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Shell.Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}

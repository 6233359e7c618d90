package dev.podwright.base.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Consumer;

/**
 * Another program that has run to its end.
 *
 * @param printedTooMuch whether it was stopped for that
 */
public record ProcessResult(int status, String output, boolean printedTooMuch) {
  /** Gives the process its standard input, reads its standard output, and waits for its end. */
  public static ProcessResult await(Process process, String input, int maxBytes)
      throws IOException {
    return await(process, input, maxBytes, Process::destroyForcibly);
  }

  /** As above, with the caller's way to stop a process that prints too much. */
  public static ProcessResult await(
      Process process, String input, int maxBytes, Consumer<Process> stop) throws IOException {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    } catch (IOException e) {
      // It has stopped reading. Its output and its status say whether it succeeded.
    }
    try (InputStream out = process.getInputStream()) {
      String output = new String(out.readNBytes(maxBytes), UTF_8);
      boolean printedTooMuch = out.read() >= 0;
      if (printedTooMuch) {
        stop.accept(process);
      }
      return new ProcessResult(process.onExit().join().exitValue(), output, printedTooMuch);
    }
  }

  /** The output may hold a secret. */
  @Override
  public String toString() {
    return "ProcessResult[" + status + "]";
  }
}

package dev.podwright.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;

/**
 * Reads the webhook's log as `kubectl logs` or a node keeps it: with prefixes, among other lines,
 * and perhaps compressed.
 */
public final class LogReader {
  /** The webhook's longest line is about a quarter of this. */
  private static final int MAX_LINE_CHARS = 1 << 20;

  private LogReader() {}

  /** Returns how many lines looked like verdicts and could not be read. {@code file} may be "-". */
  public static long read(String file, InputStream standardInput, Consumer<AuditEntry> each) {
    try (InputStream in =
        new BufferedInputStream(
            file.equals("-") ? standardInput : Files.newInputStream(Path.of(file)))) {
      in.mark(2);
      int magic = in.read() | in.read() << 8;
      in.reset();
      // PowerShell's redirection writes UTF-16.
      return read(
          new BufferedReader(
              new InputStreamReader(
                  magic == GZIPInputStream.GZIP_MAGIC ? new GZIPInputStream(in) : in,
                  magic == 0xfeff || magic == 0xfffe ? StandardCharsets.UTF_16 : UTF_8)),
          each);
    } catch (IOException e) {
      throw new BadInputException(
          Text.printable(file)
              + ": cannot be read ("
              + (e instanceof NoSuchFileException ? "no such file" : Text.reason(e))
              + "). Give -f the webhook's log.",
          e);
    }
  }

  private static long read(Reader in, Consumer<AuditEntry> each) throws IOException {
    long skipped = 0;
    var line = new StringBuilder();
    for (int next = 0; next >= 0; ) {
      next = in.read();
      if (next >= 0 && next != '\n' && next != '\r') {
        if (line.length() < MAX_LINE_CHARS) {
          line.append((char) next);
        }
        continue;
      }
      int start = line.indexOf("{");
      if (start >= 0 && line.indexOf("\"decision\"") > start) {
        Optional<AuditEntry> entry =
            AuditEntry.ofLogLine(Json.objectOrEmpty(line.substring(start)));
        entry.ifPresent(each);
        skipped += entry.isEmpty() ? 1 : 0;
      }
      line.setLength(0);
    }
    return skipped;
  }
}

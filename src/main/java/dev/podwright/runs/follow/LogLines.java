package dev.podwright.runs.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.Times;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Prints one container's log, line by line with a prefix, from as many responses as it takes. Each
 * line comes with its time, and those that a later response repeats are left out.
 */
final class LogLines {
  /** A progress bar may never end its line. */
  private static final int MAX_LINE_BYTES = 1 << 20;

  private final PrintStream out;
  private final byte[] prefix;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private Instant latest = Instant.EPOCH;

  /** How many lines with the time {@link #latest} have been printed. */
  private int atLatest;

  /** Of those, how many this response has yet to repeat. Negative once it is past them. */
  private int toSkip = -1;

  private boolean skipping;
  private boolean isRestOfLine;

  LogLines(PrintStream out, String prefix) {
    this.out = out;
    this.prefix = prefix.getBytes(UTF_8);
  }

  /** Gets ready for a new response, and returns the query that makes it begin early enough. */
  synchronized String resume() {
    line.reset();
    isRestOfLine = false;
    toSkip = atLatest;
    return "&timestamps=true"
        + (atLatest == 0 ? "" : "&sinceTime=" + latest.truncatedTo(ChronoUnit.SECONDS));
  }

  synchronized void add(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      byte next = bytes.get();
      if (next == '\n' || line.size() == MAX_LINE_BYTES) {
        print();
        isRestOfLine = next != '\n';
      }
      if (next != '\n') {
        line.write(next);
      }
    }
  }

  /** For the end of the log, whose last line may have no line break. */
  synchronized void finish() {
    if (line.size() > 0) {
      print();
    }
  }

  private void print() {
    byte[] bytes = line.toByteArray();
    line.reset();
    String stamp = new String(bytes, 0, Math.min(bytes.length, 40), UTF_8).split(" ", 2)[0];
    // The rest of a very long line has no time of its own. Nor has an error of the kubelet's.
    Optional<Instant> time = Times.parse(stamp).filter(found -> stamp.contains("T"));
    time.ifPresent(found -> skipping = isRepeat(found));
    if (!skipping && (time.isPresent() || isRestOfLine)) {
      int start = time.isPresent() ? Math.min(bytes.length, stamp.length() + 1) : 0;
      out.writeBytes(
          ByteBuffer.allocate(prefix.length + bytes.length - start + 1)
              .put(prefix)
              .put(bytes, start, bytes.length - start)
              .put((byte) '\n')
              .array());
    }
  }

  private boolean isRepeat(Instant time) {
    if (toSkip >= 0 && (time.isBefore(latest) || (time.equals(latest) && toSkip > 0))) {
      toSkip -= time.equals(latest) ? 1 : 0;
      return true;
    }
    toSkip = -1;
    if (time.isAfter(latest)) {
      latest = time;
      atLatest = 0;
    }
    atLatest += time.equals(latest) ? 1 : 0;
    return false;
  }
}

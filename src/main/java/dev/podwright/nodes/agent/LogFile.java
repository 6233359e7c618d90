package dev.podwright.nodes.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows a file from its present end, through rotation and truncation. */
final class LogFile implements KernelLog {
  private static final int LONGEST_LINE = 8192;
  private static final long POLL_MILLIS = 250;

  private final Path path;
  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private @Nullable FileChannel file;
  private @Nullable Object identity;

  /** A file that appears later is read from its start. */
  LogFile(Path path) throws IOException {
    this.path = path;
    if (reopen() && file != null) {
      file.position(file.size());
    }
  }

  @Override
  public List<String> read() throws IOException {
    if (file != null && file.size() < file.position()) {
      file.position(0);
      line.reset();
    }
    // A file that was rotated away is read to its end first.
    int length = file == null ? -1 : file.read(buffer.clear());
    if (length <= 0 && !reopen()) {
      pause();
    }
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      if (buffer.get(i) == '\n') {
        lines.add(line.toString(UTF_8));
        line.reset();
      } else if (line.size() < LONGEST_LINE) {
        line.write(buffer.get(i));
      }
    }
    return lines;
  }

  /** Says whether the name now stands for another file. */
  private boolean reopen() throws IOException {
    try {
      Object current = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
      if (file != null && Objects.equals(current, identity)) {
        return false;
      }
      FileChannel opened = FileChannel.open(path);
      if (file != null) {
        file.close();
      }
      file = opened;
      identity = current;
      line.reset();
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private static void pause() throws IOException {
    try {
      TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }
}

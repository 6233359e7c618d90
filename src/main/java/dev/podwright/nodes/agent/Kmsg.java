package dev.podwright.nodes.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.Text;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The kernel's own buffer, which gives one record for each read. */
record Kmsg(InputStream device) implements KernelLog {
  private static final int SECONDS_TO_FIND_END = 10;
  private static final int LONGEST_RECORD = 8192;
  private static final Pattern RECORD = Pattern.compile("(\\d{1,9}),[^;]*;(.*)");

  /** Priorities from here on belong to other facilities: a program wrote the record. */
  private static final int FIRST_USER_PRIORITY = 8;

  /**
   * Opens it at its end. Java cannot seek there, and the records' clock may be hours behind every
   * other. So this logs a line of its own, and reads up to that.
   */
  static Kmsg open(Path path) throws IOException {
    var log = new Kmsg(new FileInputStream(path.toFile()));
    String mark = "podwright: the node agent reads from here, " + UUID.randomUUID();
    Files.writeString(path, mark + "\n", StandardOpenOption.WRITE);
    var skipping = new FutureTask<>(() -> log.skipPast(mark));
    var thread = new Thread(skipping, "kmsg");
    thread.setDaemon(true);
    thread.start();
    try {
      return skipping.get(SECONDS_TO_FIND_END, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new IOException(
          "it drops what programs write, as with printk.devkmsg=off, so its end cannot be found",
          e);
    } catch (ExecutionException | InterruptedException e) {
      throw new IOException(Text.reason(e), e);
    }
  }

  Kmsg skipPast(String mark) throws IOException {
    String record;
    do {
      record = nextRecord();
    } while (!record.contains(mark));
    return this;
  }

  @Override
  public List<String> read() throws IOException {
    Matcher record = RECORD.matcher(nextRecord());
    return record.lookingAt() && Integer.parseInt(record.group(1)) < FIRST_USER_PRIORITY
        ? List.of(record.group(2))
        : List.of();
  }

  private String nextRecord() throws IOException {
    byte[] buffer = new byte[LONGEST_RECORD];
    int length;
    try {
      length = device.read(buffer);
    } catch (IOException e) {
      // The kernel overwrote records before they were read. The next read goes on from the oldest.
      if (String.valueOf(e.getMessage()).contains("Broken pipe")) {
        return "";
      }
      throw e;
    }
    if (length < 0) {
      throw new IOException("it has ended, as only a plain file does");
    }
    return new String(buffer, 0, length, UTF_8);
  }
}

package dev.podwright.nodehealth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The kernel's own buffer, which gives one record for each read.
 *
 * @param sinceMicros records from before this time after boot are passed over
 */
record Kmsg(InputStream device, long sinceMicros) implements KernelLog {
  private static final int LONGEST_RECORD = 8192;
  private static final Pattern RECORD = Pattern.compile("(\\d{1,9}),\\d+,(\\d{1,18}),[^;]*;(.*)");

  /** Priorities from here on belong to other facilities: a program wrote the record. */
  private static final int FIRST_USER_PRIORITY = 8;

  @Override
  public List<String> read() throws IOException {
    byte[] buffer = new byte[LONGEST_RECORD];
    int length;
    try {
      length = device.read(buffer);
    } catch (IOException e) {
      // The kernel overwrote records before they were read. The next read goes on from the oldest.
      if (String.valueOf(e.getMessage()).contains("Broken pipe")) {
        return List.of();
      }
      throw e;
    }
    Matcher record = RECORD.matcher(new String(buffer, 0, Math.max(length, 0), UTF_8));
    if (length < 0) {
      throw new IOException("it has ended, as only a plain file does");
    }
    return record.lookingAt()
            && Integer.parseInt(record.group(1)) < FIRST_USER_PRIORITY
            && Long.parseLong(record.group(2)) >= sinceMicros
        ? List.of(record.group(3))
        : List.of();
  }
}

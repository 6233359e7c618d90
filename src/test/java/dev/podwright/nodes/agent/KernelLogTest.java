package dev.podwright.nodes.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelLogTest {
  @TempDir Path folder;

  private static void append(Path file, String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private static List<String> next(KernelLog log) throws IOException {
    List<String> lines = log.read();
    return lines.isEmpty() ? log.read() : lines;
  }

  @Test
  void aFileIsFollowedFromItsEndThroughRotationAndTruncation() throws IOException {
    Path file = folder.resolve("kern.log");
    append(file, "old\n");
    KernelLog log = KernelLog.open(file);
    append(file, "one\ntw");
    assertThat(next(log)).containsExactly("one");
    append(file, "o\n");
    Files.move(file, folder.resolve("kern.log.1"));
    append(file, "three, in the new file\n");
    assertThat(next(log)).containsExactly("two");
    assertThat(next(log)).containsExactly("three, in the new file");
    Files.writeString(file, "four\n");
    assertThat(next(log)).containsExactly("four");
    assertThat(KernelLog.open(file).read()).as("after a restart").isEmpty();
  }

  @Test
  void aFileThatAppearsLaterIsReadWhole() throws IOException {
    KernelLog log = KernelLog.open(folder.resolve("kern.log"));
    append(folder.resolve("kern.log"), "first\n");
    assertThat(next(log)).containsExactly("first");
  }

  private static List<String> record(String text) throws IOException {
    return new Kmsg(new ByteArrayInputStream(text.getBytes(UTF_8))).read();
  }

  @Test
  void onlyTheKernelsOwnRecordsAreGiven() throws IOException {
    assertThat(record("4,812,5001,-;NVRM: a; b\n SUBSYSTEM=pci\n")).containsExactly("NVRM: a; b");
    assertThat(record("12,813,5002,-;written by a program\n")).isEmpty();
  }

  @Test
  void whatFollowsTheAgentsOwnLineIsNewWhateverItsTime() throws IOException {
    var records =
        new SequenceInputStream(
            Collections.enumeration(
                Stream.of("4,1,9000,-;old\n", "12,2,9001,-;mark\n", "4,3,7,-;new\n")
                    .map(text -> new ByteArrayInputStream(text.getBytes(UTF_8)))
                    .toList()));
    assertThat(new Kmsg(records).skipPast("mark").read()).containsExactly("new");
  }

  @Test
  void aStormIsThinnedOutHidesNoOtherFaultAndItsLastLineIsReported() {
    var repeats = new FaultRateLimiter();
    List<String> reported = new ArrayList<>();
    for (int second = 0; second < 100; second++) {
      Instant now = Instant.ofEpochSecond(second);
      if (second <= 27) {
        repeats.add("Xid 48", "line " + second, now);
      }
      if (second == 7) {
        repeats.add("Xid 79", "other", now);
      }
      repeats
          .takeDue(now)
          .values()
          .forEach(line -> reported.add(now.getEpochSecond() + ": " + line));
    }
    assertThat(reported)
        .containsExactly(
            "0: line 0",
            "2: line 2",
            "6: line 6",
            "7: other",
            "14: line 14",
            "24: line 24",
            "34: line 27");
  }
}

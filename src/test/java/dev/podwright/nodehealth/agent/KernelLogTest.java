package dev.podwright.nodehealth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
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
    return new Kmsg(new ByteArrayInputStream(text.getBytes(UTF_8)), 5000).read();
  }

  @Test
  void onlyTheKernelsOwnNewRecordsAreGiven() throws IOException {
    assertThat(record("4,812,5001,-;NVRM: a; b\n SUBSYSTEM=pci\n")).containsExactly("NVRM: a; b");
    assertThat(record("4,811,4999,-;from before the start\n")).isEmpty();
    assertThat(record("12,813,5002,-;written by a program\n")).isEmpty();
  }

  @Test
  void aStormIsThinnedOutAndHidesNoOtherFault() {
    var repeats = new FaultRateLimiter();
    assertThat(
            IntStream.range(0, 200)
                .filter(
                    second -> repeats.isWorthReporting("Xid 48", Instant.ofEpochSecond(second))))
        .containsExactly(0, 2, 6, 14, 30, 62, 122, 182);
    assertThat(repeats.isWorthReporting("Xid 79", Instant.ofEpochSecond(200))).isTrue();
  }
}

package dev.podwright.runs.follow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogLinesTest {
  private static final List<String> LOG =
      List.of(
          "2027-01-01T00:00:01.100000000Z one\n",
          "2027-01-01T00:00:02.100000000Z same\n",
          "2027-01-01T00:00:02.200000000Z same\n",
          "2027-01-01T00:00:02.200000000Z same\n",
          "2027-01-01T00:00:02.200000000Z \n",
          "2027-01-01T00:00:03.000000000Z 2020-01-01T00:00:00Z größe\r\n",
          "2027-01-01T00:00:03.500000000Z last");

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final LogLines lines = new LogLines(new PrintStream(printed), "[p] ");

  /** As the kubelet answers the query. */
  private static byte[] response(String query) {
    String since = query.contains("sinceTime=") ? query.replaceAll(".*sinceTime=|Z", "") : "";
    return LOG.stream()
        .filter(line -> line.compareTo(since) >= 0)
        .collect(Collectors.joining())
        .getBytes(UTF_8);
  }

  static IntStream everyByte() {
    return IntStream.rangeClosed(0, response("").length);
  }

  @Test
  void eachLineIsPrintedOnceWhereverTheConnectionDrops() {
    everyByte()
        .forEach(
            cut -> {
              var out = new ByteArrayOutputStream();
              var log = new LogLines(new PrintStream(out), "[p] ");
              for (int most : new int[] {cut, cut / 2, Integer.MAX_VALUE}) {
                byte[] bytes = response(log.resume());
                log.add(ByteBuffer.wrap(bytes, 0, Math.min(most, bytes.length)));
              }
              log.finish();
              assertThat(out.toString(UTF_8))
                  .as("cut at %d", cut)
                  .isEqualTo(
                      "[p] one\n[p] same\n[p] same\n[p] same\n[p] \n[p] 2020-01-01T00:00:00Z größe\r\n[p] last\n");
            });
  }

  @Test
  void theKubeletsOwnErrorIsNoLineOfTheLog() {
    lines.resume();
    lines.add(UTF_8.encode(LOG.get(0) + "unable to retrieve container logs for containerd://0d"));
    lines.finish();
    assertThat(printed.toString(UTF_8)).isEqualTo("[p] one\n");
  }

  @Test
  void aLineThatNeverEndsIsPrintedInParts() {
    lines.resume();
    lines.add(UTF_8.encode("2027-01-01T00:00:01Z " + "#".repeat(3 << 20)));
    assertThat(printed.size()).isGreaterThan(2 << 20);
    lines.finish();
    assertThat(printed.toString(UTF_8).replace("[p] ", "").replace("\n", "").length())
        .isEqualTo(3 << 20);
  }
}

package dev.podwright.bundles.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.console.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  @Test
  void aProgressBarIsDrawnOnATerminalOnlyAndThenWiped() {
    for (boolean interactive : List.of(true, false)) {
      var err = new ByteArrayOutputStream();
      var stream = new PrintStream(err, true, UTF_8);
      try (var bar =
          new ProgressBar(
              new Terminal(InputStream.nullInputStream(), stream, stream, false, interactive),
              "Packing")) {
        bar.update(500, 1000);
        bar.update(501, 1000);
      }
      assertThat(err.toString(UTF_8))
          .isEqualTo(
              interactive
                  ? "\rPacking [" + "#".repeat(15) + " ".repeat(15) + "] 50%\r\u001b[K"
                  : "");
    }
  }
}

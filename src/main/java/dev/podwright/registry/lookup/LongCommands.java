package dev.podwright.registry.lookup;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.engine.ImageCommands;
import dev.podwright.registry.LookupException;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * Limits how many long start commands are read in a period. A review holds every command that it
 * has looked up until it ends, whether or not the cache still does. So only their rate can bound
 * the memory that several reviews take together.
 */
final class LongCommands {
  /** A command of up to this size is never refused. */
  private static final int ORDINARY_BYTES = 4 << 10;

  private static final int MAX_BYTES = 16 << 20;

  /** Longer than a webhook's review waits for its look-ups. */
  private static final Duration PERIOD = Duration.ofSeconds(10);

  private final Ticker ticker;
  private long periodStart;
  private long used;

  LongCommands(Ticker ticker) {
    this.ticker = ticker;
    this.periodStart = ticker.read();
  }

  /** The most that it can take in memory. */
  static int bytesOf(ImageCommands.Command command) {
    return Stream.concat(command.entrypoint().stream(), command.cmd().stream())
        .mapToInt(word -> 48 + 2 * word.length())
        .sum();
  }

  /** Returns the command, or throws a transient error. */
  synchronized ImageCommands.Command admit(ImageCommands.Command command) {
    int bytes = bytesOf(command);
    if (bytes <= ORDINARY_BYTES) {
      return command;
    }
    if (ticker.read() - periodStart >= PERIOD.toNanos()) {
      periodStart = ticker.read();
      used = 0;
    }
    if (used + bytes > MAX_BYTES) {
      throw LookupException.busy(
          "gives the image a long start command, and Podwright reads at most %s MiB of those in %s s"
              .formatted(MAX_BYTES >> 20, PERIOD.toSeconds()));
    }
    used += bytes;
    return command;
  }
}

package dev.podwright.bundles.client;

import dev.podwright.base.text.FailureException;
import dev.podwright.bundles.archive.BundleException;
import dev.podwright.bundles.archive.Progress;
import dev.podwright.console.Terminal;
import java.util.function.Function;

/** Draws on standard error when that is a terminal, and erases itself when it is closed. */
public final class ProgressBar implements Progress, AutoCloseable {
  private static final int WIDTH = 30;

  private final Terminal terminal;
  private final String label;
  private int percent = -1;

  ProgressBar(Terminal terminal, String label) {
    this.terminal = terminal;
    this.label = label;
  }

  @Override
  public void update(long done, long total) {
    int now = (int) Math.min(100, done * 100 / Math.max(1, total));
    if (terminal.interactive() && now != percent) {
      percent = now;
      int filled = now * WIDTH / 100;
      String bar = "#".repeat(filled) + " ".repeat(WIDTH - filled);
      terminal.err().print("\r" + label + " [" + bar + "] " + now + "%");
    }
  }

  @Override
  public void close() {
    if (percent >= 0) {
      terminal.err().print("\r\u001b[K");
    }
  }

  /** Shows a bar while a job on an archive runs. A faulty archive fails the command. */
  public static <T> T during(Terminal terminal, String label, Function<Progress, T> job) {
    try (var bar = new ProgressBar(terminal, label)) {
      return job.apply(bar);
    } catch (BundleException e) {
      throw new FailureException(String.valueOf(e.getMessage()), e);
    }
  }
}

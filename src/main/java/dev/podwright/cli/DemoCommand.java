package dev.podwright.cli;

import dev.podwright.app.Demo;
import dev.podwright.console.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code podwright demo}. */
@Command(
    name = "demo",
    description = "Shows the real webhook at work on loopback. Needs no cluster and no network.")
final class DemoCommand implements Callable<Integer> {

  private final Terminal terminal;

  DemoCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    new Demo(terminal).run();
    return Main.FINE;
  }
}

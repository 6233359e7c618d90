package dev.podwright.cli;

import dev.podwright.app.Demo;
import dev.podwright.console.Terminal;
import picocli.CommandLine.Command;

/** {@code podwright demo}. */
@Command(
    name = "demo",
    description = "Shows the real webhook at work on loopback. Needs no cluster and no network.")
record DemoCommand(Terminal terminal) implements Runnable {

  @Override
  public void run() {
    new Demo(terminal).run();
  }
}

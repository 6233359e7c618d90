package dev.podwright.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;

/** The servers of a control plane: local processes, each with a log file. */
final class Daemons implements AutoCloseable {

  /** Go programs take less CPU time when they collect garbage less often. */
  static final Map<String, String> LAZY_GO_COLLECTOR = Map.of("GOGC", "300");

  record Daemon(String name, Process process, Path logFile) {
    String log() {
      try {
        return Files.readString(logFile);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Waits for the assertion to hold, but fails at once if the process ends. */
    void await(ThrowingRunnable assertion) {
      TestCluster.eventually(
          () -> {
            if (process.isAlive()) {
              assertion.run();
            }
          });
      if (!process.isAlive()) {
        throw new AssertionError(name + " ended with this log:\n" + log());
      }
    }
  }

  private final Path logs;
  private final List<Daemon> started = new CopyOnWriteArrayList<>();

  Daemons(Path logs) {
    this.logs = logs;
  }

  Daemon start(String name, List<String> command) {
    return start(name, command, LAZY_GO_COLLECTOR);
  }

  Daemon start(String name, List<String> command, Map<String, String> environment) {
    Path log = logs.resolve(name);
    var builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    // As in a pod: no proxy and no kubeconfig of the user's, and the replica's name in HOSTNAME.
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().put("HOSTNAME", name);
    builder.environment().putAll(environment);
    try {
      var daemon = new Daemon(name, builder.start(), log);
      started.add(daemon);
      return daemon;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    started.forEach(daemon -> daemon.process().destroyForcibly());
    started.forEach(daemon -> daemon.process().onExit().join());
  }
}

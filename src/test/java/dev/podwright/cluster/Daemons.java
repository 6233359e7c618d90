package dev.podwright.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.core.ThrowingRunnable;

/** The servers of a control plane: local processes, each with a log file. */
final class Daemons implements AutoCloseable {
  private static final Set<Integer> PORTS_GIVEN = ConcurrentHashMap.newKeySet();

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

  /**
   * A loopback port that nothing listens on. It is below those that the kernel gives to outgoing
   * connections, so none of them takes it before its server has started.
   */
  static int freePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 30_000);
      if (PORTS_GIVEN.add(port) && isFree(port)) {
        return port;
      }
    }
  }

  private static boolean isFree(int port) {
    try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }

  Daemon start(String name, List<String> command) {
    Path log = logs.resolve(name);
    var builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    // As in a pod: no proxy and no kubeconfig of the user's, and the replica's name in HOSTNAME.
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().put("HOSTNAME", name);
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

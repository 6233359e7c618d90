package dev.podwright.nodes.agent;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The lines that the kernel logs from now on. Earlier ones are never given, so a restart replays
 * nothing.
 */
interface KernelLog {
  /** The lines that have come since the last call. It may wait for one, or return none. */
  List<String> read() throws IOException;

  /** /dev/kmsg, or else a file of lines. */
  static KernelLog open(Path path) throws IOException {
    return path.endsWith("kmsg") ? Kmsg.open(path) : new LogFile(path);
  }
}

package dev.podwright.support;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Java's options for a Podwright that a test starts, which lives for seconds: no optimising
 * compiler, and an archive of its classes, which halves the time to load them.
 */
public final class QuickJvm {
  public static final Path PROGRAM = Path.of("target/podwright.jar").toAbsolutePath();

  private static final String NO_OPTIMISER = "-XX:TieredStopAtLevel=1";
  private static final Path ARCHIVE = Path.of("target/podwright.jsa").toAbsolutePath();

  private static String path;

  private QuickJvm() {}

  /** For JDK_JAVA_OPTIONS. There are none in a benchmark, whose own JVM optimises too. */
  public static synchronized String options() {
    if (!ManagementFactory.getRuntimeMXBean().getInputArguments().contains(NO_OPTIMISER)) {
      return "";
    }
    // The other JVMs of this build need the same archive. Closing the file frees the lock.
    try (var lock = FileChannel.open(Path.of(ARCHIVE + ".lock"), CREATE, WRITE)) {
      lock.lock();
      if (ARCHIVE.toFile().lastModified() < PROGRAM.toFile().lastModified()) {
        Files.deleteIfExists(ARCHIVE);
        var demo = new ProcessBuilder("./podwright", "demo");
        demo.environment().put("JDK_JAVA_OPTIONS", "'-XX:ArchiveClassesAtExit=" + ARCHIVE + "'");
        Shell.run(demo, "").ok();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return NO_OPTIMISER + " '-XX:SharedArchiveFile=" + ARCHIVE + "'";
  }

  /**
   * A PATH on which {@code ./podwright} finds a Java with those options. JDK_JAVA_OPTIONS would add
   * a line to a command's standard error, which tests read.
   */
  public static synchronized String path() {
    if (path == null) {
      path = folderWithJava() + ":" + System.getenv("PATH");
    }
    return path;
  }

  private static Path folderWithJava() {
    String script =
        """
        #!/bin/sh
        case "$*" in *"-jar "*/target/podwright.jar*) set -- %s -Xlog:disable "$@" ;; esac
        exec '%s/bin/java' "$@"
        """
            .formatted(options(), System.getProperty("java.home"));
    try {
      Path folder = Files.createTempDirectory(PROGRAM.getParent(), "java");
      Files.writeString(folder.resolve("java"), script).toFile().setExecutable(true);
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

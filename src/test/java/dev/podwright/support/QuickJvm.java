package dev.podwright.support;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Java's options for a Podwright that a test starts, which lives for seconds: no optimising
 * compiler, and an archive of its classes, which halves the time to load them.
 */
public final class QuickJvm {
  public static final Path PROGRAM = Path.of("target/podwright.jar").toAbsolutePath();

  private static final String NO_OPTIMISER = "-XX:TieredStopAtLevel=1";

  /** It compiles only the methods that are called often. */
  private static final String FRUGAL =
      "-XX:Tier3InvocationThreshold=1000 -XX:Tier3MinInvocationThreshold=500";

  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final Path ARCHIVE = Path.of("target/podwright.jsa").toAbsolutePath();

  private static String path;

  private QuickJvm() {}

  /** For any Java. There are none in a benchmark, whose own JVM optimises too. */
  public static String compilerOptions() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().contains(NO_OPTIMISER)
        ? NO_OPTIMISER + " " + FRUGAL
        : "";
  }

  /** Those and the archive, for this machine's Java. */
  public static synchronized String options() {
    if (compilerOptions().isEmpty()) {
      return "";
    }
    // The other JVMs of this build need the same archive. Closing the file frees the lock.
    try (var lock = FileChannel.open(Path.of(ARCHIVE + ".lock"), CREATE, WRITE)) {
      lock.lock();
      if (ARCHIVE.toFile().lastModified() < PROGRAM.toFile().lastModified()) {
        makeArchive();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return "%s '-XX:SharedArchiveFile=%s'".formatted(compilerOptions(), ARCHIVE);
  }

  /** It holds what a review and a server load, and what a command loads to call a cluster. */
  private static void makeArchive() throws IOException {
    Path unreachable =
        Files.writeString(
            Path.of(ARCHIVE + ".kubeconfig"),
            """
            current-context: c
            contexts: [{name: c, context: {cluster: c}}]
            clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1'}}]
            """);
    Path list = Path.of(ARCHIVE + ".classes");
    Set<String> classes = new LinkedHashSet<>();
    for (List<String> command :
        List.of(List.of("demo"), List.of("runs", "--kubeconfig=" + unreachable))) {
      var run =
          new ProcessBuilder(
              JAVA, NO_OPTIMISER, "-XX:DumpLoadedClassList=" + list, "-jar", PROGRAM.toString());
      run.command().addAll(command);
      Shell.run(run, "");
      // Each run numbers its classes anew.
      Files.readAllLines(list).forEach(line -> classes.add(line.replaceFirst(" id: .*", "")));
    }
    Files.write(list, classes);
    Files.deleteIfExists(ARCHIVE);
    Shell.run(
            JAVA,
            "-Xshare:dump",
            "-XX:SharedClassListFile=" + list,
            "-XX:SharedArchiveFile=" + ARCHIVE,
            "-cp",
            PROGRAM.toString())
        .ok();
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
        exec '%s' "$@"
        """
            .formatted(options(), JAVA);
    try {
      Path folder = Files.createTempDirectory(PROGRAM.getParent(), "java");
      Files.writeString(folder.resolve("java"), script).toFile().setExecutable(true);
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

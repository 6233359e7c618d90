package dev.podwright.compatibility;

import static java.util.stream.Collectors.joining;

import dev.podwright.cli.Main;
import dev.podwright.support.Shell;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A build of Podwright, run as a process of its own.
 *
 * @param checkout where its chart is
 * @param classes the jar or folder that holds its own classes
 * @param classPath those classes and their libraries
 */
record Program(Path checkout, Path classes, String classPath) {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  static Program current() throws URISyntaxException {
    return new Program(
        Path.of(""),
        Path.of(Main.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(joining(File.pathSeparator)));
  }

  static Program builtIn(Path checkout) {
    Path jar = checkout.resolve("target/podwright.jar").toAbsolutePath();
    return new Program(checkout, jar, jar.toString());
  }

  Path chart() {
    return checkout.resolve("charts/podwright");
  }

  Shell.Result run(Object... arguments) {
    return Shell.run(process(arguments), "");
  }

  ProcessBuilder process(Object... arguments) {
    return new ProcessBuilder(
        Stream.concat(
                Stream.of(
                    JAVA,
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-cp",
                    classPath,
                    "dev.podwright.cli.Main"),
                Stream.of(arguments).map(Object::toString))
            .toArray(String[]::new));
  }
}

package dev.podwright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Keeps the command line to options and exit codes. The work belongs in other packages. */
class CliPackageTest {
  private static final int MAX_LINES = 3000;

  @Test
  void itStaysSmall() throws IOException {
    int lines = 0;
    for (Path file : sources()) {
      lines += Files.readAllLines(file).size();
    }
    assertThat(lines).isBetween(1, MAX_LINES);
  }

  @Test
  void everyClassIsACommandOrHoldsOptions() throws IOException {
    assertThat(sources())
        .map(file -> file.getFileName().toString().replace(".java", ""))
        .filteredOn(name -> !name.equals("package-info"))
        .isNotEmpty()
        .allSatisfy(
            name ->
                assertThat(Class.forName("dev.podwright.cli." + name))
                    .matches(CliPackageTest::isPicocli, "has @Command or an @Option"));
  }

  private static boolean isPicocli(Class<?> type) {
    return type.isAnnotationPresent(Command.class)
        || Stream.of(type.getDeclaredFields())
            .anyMatch(field -> field.isAnnotationPresent(Option.class));
  }

  private static List<Path> sources() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/main/java/dev/podwright/cli"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}

package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What was recorded of one release. The README beside the folders says how. */
record Release(Path folder) {
  private static final Path FOLDERS = Path.of("src/test/resources/compatibility");
  private static final YAMLMapper YAML = new YAMLMapper();

  static List<Release> all() throws IOException {
    try (Stream<Path> entries = Files.list(FOLDERS)) {
      return entries.filter(Files::isDirectory).sorted().map(Release::new).toList();
    }
  }

  /** Reads YAML or JSON without the help of the program under test. */
  static ObjectNode read(Path file) {
    return (ObjectNode) YAML.readTree(file);
  }

  /** A file that the release was given. */
  Path input(String name) {
    return folder.resolve("input").resolve(name).toAbsolutePath();
  }

  /** A file that the release wrote. */
  Path stored(String name) {
    return folder.resolve("stored").resolve(name).toAbsolutePath();
  }

  Path listFile(String name) {
    return folder.resolve(name + ".txt");
  }

  List<String> list(String name) throws IOException {
    List<String> lines = Files.readAllLines(listFile(name));
    assertThat(lines).as("%s", listFile(name)).isNotEmpty();
    return lines;
  }

  String bundleDigest() throws IOException {
    return Files.readString(stored("bundle.digest")).strip();
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}

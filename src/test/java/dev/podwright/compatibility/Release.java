package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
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

  /** Those from 0.2.0 on, which also recorded code in a registry, nodes and a denial history. */
  static List<Release> withRegistryCode() throws IOException {
    return all().stream().filter(release -> Files.exists(release.stored("pushed.json"))).toList();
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

  /** The objects of a list that the release wrote, or none if it wrote no such file. */
  List<JsonNode> storedObjects(String name) {
    return Files.exists(stored(name))
        ? List.copyOf(read(stored(name)).required("items").values())
        : List.of();
  }

  /** The Job with code on a claim, and the one with code in a registry if there is one. */
  List<ObjectNode> admittedJobs() {
    return Stream.of("admitted-job.yaml", "registry-job.yaml")
        .map(this::stored)
        .filter(Files::exists)
        .map(Release::read)
        .toList();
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

  /** Checks that the folder holds each file that the release packed, and no other. */
  void assertHasTheSource(Path extracted) throws IOException {
    Map<String, String> packed = filesUnder(input("source"));
    packed.remove("notes.tmp");
    assertThat(filesUnder(extracted)).isNotEmpty().isEqualTo(packed);
  }

  /** Checks that {@code audit -o json} printed all that the release printed into this file. */
  void assertShowsAllOf(String name, String printed) {
    JsonNode released = YAML.readTree(stored(name));
    JsonNode now = new JsonMapper().readTree(printed);
    assertThat(now).isNotEmpty().hasSameSizeAs(released);
    for (int i = 0; i < released.size(); i++) {
      assertThat(now.get(i).properties()).containsAll(released.get(i).properties());
    }
  }

  private static Map<String, String> filesUnder(Path root) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(
            root.relativize(file).toString(),
            (Files.isExecutable(file) ? "executable: " : "plain: ") + Files.readString(file));
      }
    }
    return contents;
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}

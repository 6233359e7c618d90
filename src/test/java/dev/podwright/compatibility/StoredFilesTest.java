package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A release's bundle and audit log open whole. */
@ParameterizedClass
@MethodSource("dev.podwright.compatibility.Release#all")
class StoredFilesTest {
  private final Program program = Program.current();
  private final Release release;
  @TempDir Path folder;

  StoredFilesTest(Release release) throws URISyntaxException {
    this.release = release;
  }

  @Test
  void theBundleGivesBackEveryFileThatWasPacked() throws IOException {
    program
        .run(
            "bundle",
            "extract",
            release.stored("bundle.zip"),
            "--digest",
            release.bundleDigest(),
            "--to",
            folder)
        .ok();
    Map<String, String> packed = filesUnder(release.input("source"));
    packed.remove("notes.tmp");
    assertThat(filesUnder(folder)).isNotEmpty().isEqualTo(packed);
  }

  @Test
  void theSameFilesPackToTheSameBytes() throws IOException {
    Path zip = folder.resolve("bundle.zip");
    assertThat(program.run("bundle", "pack", release.input("source"), "-o", zip).ok().strip())
        .isEqualTo(release.bundleDigest());
    assertThat(zip).hasSameBinaryContentAs(release.stored("bundle.zip"));
  }

  @Test
  void theAuditLogShowsAllThatTheReleaseShowed() {
    var json = new JsonMapper();
    JsonNode released = json.readTree(release.stored("audit.json"));
    JsonNode now =
        json.readTree(
            program
                .run("audit", "-f", release.stored("audit.log"), "--dry-runs", "-o", "json")
                .ok());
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
}

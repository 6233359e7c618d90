package dev.podwright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.cluster.BusyCoreSuite;
import dev.podwright.support.QuickJvm;
import dev.podwright.support.Reviews;
import dev.podwright.support.Shell;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bundle commands, in processes of their own. */
class BundleIT {
  private static final String LAUNCHER = Path.of("podwright").toAbsolutePath().toString();

  @TempDir Path folder;
  private String path = QuickJvm.path();

  private Shell.Result sh(String script) {
    var builder = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
    builder.environment().putAll(Map.of("PW", LAUNCHER, "PATH", path));
    return Shell.run(builder, "");
  }

  @Test
  void theLocaleTheTimeZoneAndTheUmaskChangeNothing() {
    Shell.Result result =
        sh(
            """
        mkdir tree; echo 1 > "tree/$(printf 'caf\\303\\251')"; echo 2 > tree/.env
        digest=$(LC_ALL=C.UTF-8 TZ=UTC "$PW" bundle pack tree -o a.zip)
        (umask 077; export LC_ALL=C TZ=Asia/Kolkata
          "$PW" bundle pack tree -o b.zip
          "$PW" bundle extract b.zip --digest "$digest" --to copy)
        cmp a.zip b.zip; rm tree/.env; diff -r tree copy; ls -l copy | grep -q -- -rw-r--r--; rm -r tree copy
        """);
    assertThat(result.ok()).matches("sha256:[0-9a-f]{64}\n");
    assertThat(result.err())
        .startsWith("Left out credentials: \".env\".")
        .endsWith("Extracted 1 file, 2 B.\n");
  }

  @Test
  void aMismatchIsAFailureAndAMistakeIsBadInput() {
    sh("mkdir tree; echo 1 > tree/a; $PW bundle pack tree -o a.zip").ok();
    Map.of(
            "verify a.zip --digest " + Reviews.DIGEST,
            1,
            "verify a.zip --digest abc",
            2,
            "verify absent --digest " + Reviews.DIGEST,
            2,
            "pack tree -o absent/a.zip",
            2,
            "pack tree -o a.zip --max-size 1",
            2,
            "pack tree -o a.zip --max-size 4Gi",
            2,
            "",
            2)
        .forEach(
            (arguments, status) ->
                assertThat(sh("$PW bundle " + arguments))
                    .as(arguments)
                    .satisfies(
                        result -> {
                          assertThat(List.of(result.status(), result.out()))
                              .containsExactly(status, "");
                          assertThat(result.err())
                              .startsWith("podwright: ")
                              .doesNotContain("Exception");
                        }));
  }

  @Test
  @Tag(BusyCoreSuite.TAG)
  void aBundleAtBothLimitsPacksAndExtractsIn128MiB() throws IOException {
    path = System.getenv("PATH"); // At this size, the optimising compiler pays off.
    int files = BundleLimits.DEFAULT.maxFiles();
    for (int i = 1; i < files; i++) {
      Path parent = folder.resolve("tree/" + "long-folder-name-".repeat(8) + i / 500);
      Files.createFile(
          (i == 1 || i % 500 == 0 ? Files.createDirectories(parent) : parent).resolve(i + ".py"));
    }
    try (var large = new RandomAccessFile(folder.resolve("tree/large").toFile(), "rw")) {
      large.setLength(BundleLimits.DEFAULT.maxBytes());
    }
    Shell.Result result =
        sh(
            """
        export JAVA_TOOL_OPTIONS=-Xmx128m
        "$PW" bundle extract a.zip --digest "$("$PW" bundle pack tree -o a.zip)" --to copy
        find copy -type f | wc -l; rm -r tree copy
        """);
    assertThat(result.ok().strip()).isEqualTo("100000");
    assertThat(result.err()).contains("Extracted 100000 files, 1.0 GiB.");
    try (var zip = new ZipFile(folder.resolve("a.zip").toFile())) {
      assertThat(zip.size()).isEqualTo(files);
    }
  }
}

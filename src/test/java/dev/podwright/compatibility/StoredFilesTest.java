package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Shell;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A release's bundle, policies and audit log open whole. */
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
    release.assertHasTheSource(folder);
  }

  @Test
  void theSameFilesPackToTheSameBytes() throws IOException {
    Path zip = folder.resolve("bundle.zip");
    assertThat(program.run("bundle", "pack", release.input("source"), "-o", zip).ok().strip())
        .isEqualTo(release.bundleDigest());
    assertThat(zip).hasSameBinaryContentAs(release.stored("bundle.zip"));
  }

  @Test
  void checkJudgesByTheStoredPolicies() {
    Shell.Result result =
        program.run(
            "check",
            "-p",
            release.stored("policies.yaml"),
            "-f",
            release.input("forbidden-job.yaml"));
    assertThat(result.status()).as(result.err()).isOne();
    assertThat(result.out()).contains("ImagePolicy/mirror");
  }

  @Test
  void theAuditLogShowsAllThatTheReleaseShowed() {
    release.assertShowsAllOf(
        "audit.json",
        program.run("audit", "-f", release.stored("audit.log"), "--dry-runs", "-o", "json").ok());
  }
}

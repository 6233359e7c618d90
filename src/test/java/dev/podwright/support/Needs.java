package dev.podwright.support;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/** What a test needs from the machine. {@link SkippedTests} reports the reasons given here. */
public final class Needs {
  public static final String TESTBED = "src/test/cluster/testbed";

  /** Where the public manifests and CRDs are, if anywhere. They are not part of this repository. */
  public static final Path CORPUS =
      Path.of(System.getenv().getOrDefault("PODWRIGHT_TEST_CORPUS", "../shared/corpus"));

  private Needs() {}

  /** Skips the test and says why; or, with CI=true, fails it. */
  public static void require(boolean present, String why) {
    if (!present && "true".equals(System.getenv("CI"))) {
      throw new AssertionError("With CI=true, a test that cannot run fails: " + why);
    }
    optional(present, why);
  }

  /** Skips the test and says why, in CI too. */
  public static void optional(boolean present, String why) {
    if (!present) {

      Assumptions.abort(why);
    }
  }

  /** Why the testbed cannot install its programs here, if it cannot. */
  public static Optional<String> whyNoTestbed() {
    if (!System.getProperty("user.name").equals("root")) {
      return Optional.of("it needs root");
    }
    if (Shell.find("micromamba").isEmpty() && Shell.find("kube-apiserver").isEmpty()) {
      return Optional.of("it needs micromamba to install Kubernetes");
    }
    return Shell.find("apt-get").isEmpty()
        ? Optional.of("it needs Debian's packages")
        : Optional.empty();
  }

  /** A program's path. */
  public static String program(String name) {
    programs(List.of(name));
    return Shell.find(name).orElseThrow();
  }

  /** Requires all of these. */
  public static void programs(List<String> names) {
    List<String> missing = names.stream().filter(name -> Shell.find(name).isEmpty()).toList();
    require(missing.isEmpty(), "Not installed: " + String.join(", ", missing) + ".");
  }

  /** The public manifests. Nothing installs them, so their tests are skipped in CI too. */
  public static Path corpus() {
    optional(
        Files.isDirectory(CORPUS),
        "They read public manifests, and there is no " + CORPUS + " (PODWRIGHT_TEST_CORPUS).");
    return CORPUS;
  }
}

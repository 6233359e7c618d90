package dev.podwright.support;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;

/** What a test needs from the machine. */
public final class Needs {
  public static final String TESTBED = "src/test/cluster/testbed";

  private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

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
      if (REPORTED.add(why)) {
        System.out.println("SKIPPED: " + why);
      }
      Assumptions.abort(why);
    }
  }

  /** Why the testbed cannot install its programs here, if it cannot. */
  public static Optional<String> whyNoTestbed() {
    if (!Shell.run("id", "-u").out().strip().equals("0")) {
      return Optional.of("the testbed needs root");
    }
    if (Shell.find("micromamba").isEmpty() && Shell.find("kube-apiserver").isEmpty()) {
      return Optional.of("the testbed needs micromamba to install Kubernetes");
    }
    return Shell.find("apt-get").isEmpty()
        ? Optional.of("the testbed needs Debian's packages")
        : Optional.empty();
  }

  /** A program's path. The testbed brings every one that tests use, where it can be installed. */
  public static String program(String name) {
    if (Shell.find(name).isEmpty() && whyNoTestbed().isEmpty()) {
      Shell.run(TESTBED, "install").ok();
    }
    Optional<String> path = Shell.find(name);
    require(path.isPresent(), "the tests that need " + name + ", which is not installed");
    return path.orElseThrow();
  }

  /** Skips the test unless all of these programs are there, and names all that are not. */
  public static void programs(String users, List<String> names) {
    names.stream()
        .filter(name -> Shell.find(name).isEmpty())
        .findAny()
        .filter(name -> whyNoTestbed().isEmpty())
        .ifPresent(Needs::program);
    List<String> missing = names.stream().filter(name -> Shell.find(name).isEmpty()).toList();
    require(missing.isEmpty(), users + " need " + String.join(", ", missing) + ".");
  }

  /** Public manifests and CRDs, which are not part of this repository. */
  public static Path corpus() {
    Path corpus =
        Path.of(System.getenv().getOrDefault("PODWRIGHT_TEST_CORPUS", "../shared/corpus"));
    optional(
        Files.isDirectory(corpus),
        "the tests that read public manifests: there is no " + corpus + " (PODWRIGHT_TEST_CORPUS)");
    return corpus;
  }
}

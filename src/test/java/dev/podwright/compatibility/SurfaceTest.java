package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Nothing that a release offered is gone. */
class SurfaceTest {
  /**
   * With -Drelease.checkout=DIR, the lists that the newest folder lacks are read from that build.
   */
  private static final String CHECKOUT = System.getProperty("release.checkout", "");

  @TempDir Path scratch;

  @TestFactory
  List<DynamicTest> allThatWasReleasedIsStillThere() throws Exception {
    List<DynamicTest> tests = new ArrayList<>();
    List<Release> releases = Release.all();
    Release newest = releases.get(releases.size() - 1);
    if (!CHECKOUT.isEmpty() && !Files.exists(newest.listFile("commands"))) {
      for (var list : Surface.of(Program.builtIn(Path.of(CHECKOUT)), newest, scratch).entrySet()) {
        Files.write(newest.listFile(list.getKey()), new TreeSet<>(list.getValue()));
      }
    }
    // Each release's input holds all of the one before, so one reading serves them all.
    Map<String, List<String>> today = Surface.of(Program.current(), newest, scratch);
    for (Release release : releases) {
      today.forEach(
          (name, now) ->
              tests.add(
                  dynamicTest(
                      name + " of " + release,
                      () ->
                          assertThat(breaches(release.list(name), now))
                              .as("What breaks users of %s", release.listFile(name))
                              .isEmpty())));
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  /** A field may stop being required, and a new object may require fields of its own. */
  private static List<String> breaches(List<String> released, List<String> now) {
    Stream<String> gone =
        released.stream().filter(line -> !line.endsWith(Schemas.REQUIRED) && !now.contains(line));
    Stream<String> newlyRequired =
        now.stream()
            .filter(line -> line.endsWith(Schemas.REQUIRED) && !released.contains(line))
            .filter(
                line -> released.contains(line.substring(0, line.lastIndexOf('.')) + " object"));
    return Stream.concat(
            gone.map(line -> "gone: " + line), newlyRequired.map(line -> "new: " + line))
        .toList();
  }
}

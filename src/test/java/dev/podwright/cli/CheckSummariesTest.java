package dev.podwright.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Reviews;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code check --as-enforced}, {@code --strict}, {@code -o summary} and {@code -o images}. */
class CheckSummariesTest {
  private static final String TRIAL =
      "mode: Audit\nmatch: {namespaces: [default]}\nallow: [m.io]\nrewrite: [{from: a.io, to: m.io/a}]\n";

  @TempDir Path folder;

  private Shell.Result check(String policy, List<String> images, Object... flags)
      throws IOException {
    Path file = Files.writeString(folder.resolve("policy.yaml"), Yaml.imagePolicy("p", policy));
    String manifests =
        images.stream().map(image -> Yaml.podOf(image).toString()).collect(joining("\n"));
    return InProcess.run(
        manifests,
        Stream.concat(Stream.of("check", "-p", file, "-f", "-"), Stream.of(flags)).toArray());
  }

  @Test
  void anAuditPolicyPassesAndSaysWhatItWouldDo() throws IOException {
    List<String> images = List.of("q.io/x:1", "a.io/x:1", "m.io/x:1");
    Shell.Result audited = check(TRIAL, images, "-o", "summary", "--strict");
    assertThat(audited.ok().lines().map(line -> line.replaceFirst(".*Pod default/p: ", "")))
        .containsExactly(
            "admitted unchanged; would be denied by ImagePolicy/p",
            "admitted unchanged; would be changed by ImagePolicy/p",
            "admitted unchanged");
    assertThat(audited.err())
        .isEqualTo(
            "3 workloads: 0 denied, 0 changed. 1 would be denied under Enforce. 1 would be changed under Enforce.\n");
    assertThat(Json.MAPPER.readTree(check(TRIAL, images, "-o", "json").ok()).get("summary"))
        .isEqualTo(
            Yaml.object(
                "{workloads: 3, denied: 0, changed: 0, wouldDeny: 1, wouldChange: 1, notChecked: 0, unselected: 0}"));

    Shell.Result enforced = check(TRIAL, images, "-o", "summary", "--as-enforced");
    assertThat(enforced.status()).isEqualTo(1);
    assertThat(enforced.out()).contains(": denied by ImagePolicy/p\n", ": admitted with changes\n");
    assertThat(enforced.err()).isEqualTo("3 workloads: 1 denied, 1 changed.\n");
  }

  @ParameterizedTest
  @CsvSource({
    "default, 1 could not be fully checked., not everything could be checked",
    "other, 1 is selected by no policy., no policy selects any workload"
  })
  void aDoubtIsCountedAndFailsOnlyWhenStrict(String namespace, String count, String why)
      throws IOException {
    String policy = TRIAL + "mustExist: true";
    Shell.Result lenient = check(policy, List.of("m.io/x:1"), "-n", namespace);
    assertThat(lenient.status()).isZero();
    assertThat(lenient.err()).isEqualTo("1 workload: 0 denied, 0 changed. " + count + "\n");
    Shell.Result strict = check(policy, List.of("m.io/x:1"), "-n", namespace, "--strict");
    assertThat(strict.status()).isEqualTo(1);
    assertThat(strict.err()).endsWith("--strict: " + why + ".\n");
  }

  @Test
  void strictFailsOnAKindThatItCannotReview() throws IOException {
    Path policy = Files.writeString(folder.resolve("policy.yaml"), Yaml.imagePolicy("p", TRIAL));
    String manifests =
        Yaml.podOf("m.io/x:1")
            + "\n"
            + Yaml.podOf("q.io/x:1").put("apiVersion", "example.com/v1").put("kind", "Sweep");
    assertThat(InProcess.run(manifests, "check", "-p", policy, "-f", "-", "--strict").status())
        .isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{from: a.io, to: m.io/a}",
        "{from: a.io, to: m.io/a, ifExists: true}",
        "{from: a.io, to: mcr.microsoft.com/a, fallbacks: [m.io/a]}"
      })
  void theListHasWhatTheMirrorLacksAndWhatIsRefusedEachOnce(String rule) throws IOException {
    try (var registry = new FakeRegistry()) {
      registry.serveImage("a/there", "1", "run");
      Path registries =
          Files.writeString(
              folder.resolve("registries.yaml"),
              "registries: {'*': {endpoint: '" + registry.url() + "'}}");
      Shell.Result result =
          check(
              "mode: Warn\nallow: [m.io, mcr.microsoft.com]\nrewrite: [" + rule + "]",
              List.of(
                  "a.io/there:1",
                  "a.io/x",
                  "a.io/x:latest",
                  "a.io/y:1@" + Reviews.DIGEST,
                  "busybox:1",
                  "m.io/own:1"),
              "-o",
              "images",
              "--lookup",
              "--registries",
              registries);
      assertThat(result.out().lines())
          .containsExactly(
              "a.io/x:latest m.io/a/x:latest",
              "a.io/y@" + Reviews.DIGEST + " m.io/a/y@" + Reviews.DIGEST,
              "docker.io/library/busybox:1 -");
      assertThat(result.err())
          .contains("the target is - for 1 refused image")
          .doesNotContain("not known");
      assertThat(result.status()).isEqualTo(1);
    }
  }

  @Test
  void withoutLookUpsTheListHasEveryRewrittenImageAndSaysSo() throws IOException {
    Shell.Result result = check(TRIAL, List.of("a.io/x:1"), "-o", "images");
    assertThat(result.out()).isEqualTo("a.io/x:1 m.io/a/x:1\n");
    assertThat(result.err()).contains("for 1 image, it is not known whether the mirror has a copy");
  }
}

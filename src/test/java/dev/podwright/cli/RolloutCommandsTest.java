package dev.podwright.cli;

import static dev.podwright.cli.InProcess.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.audit.AuditLog;
import dev.podwright.audit.Verdict;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Stage;
import dev.podwright.support.NotationSigner;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** {@code test}, {@code audit}, and what {@code check} offers for a rollout. */
class RolloutCommandsTest {
  @TempDir Path folder;

  private Path suite(String cases) throws IOException {
    Files.writeString(
        folder.resolve("policy.yaml"),
        Yaml.imagePolicy("p", "allow: [m.io]\nrewrite: [{from: a.io, to: m.io}]"));
    return Files.writeString(
        folder.resolve("test.yaml"),
        Yaml.policy("PolicyTest", "s", "policies: [policy.yaml]\ncases:\n" + cases));
  }

  @Test
  void theShippedPoliciesPassTheirTests() {
    assertThat(run("", "test", "policies").ok()).contains("PASS mcr-only: ").doesNotContain("FAIL");
  }

  @Test
  void aCaseSaysWhoSignedAnImageAndWhenItsLifeEnds() throws IOException {
    Path file =
        suite(
            Stream.of(
                    "{signedBy: ['" + NotationSigner.MCR_SUBJECT + "']}}, expect: {allowed: true}",
                    "{signedBy: ['CN=Other']}}, expect: {denials: [wrong signer]}",
                    "{error: is down}}, expect: {denials: [could not be verified], warnings: [still supported]}",
                    "{endOfLife: '2024-11-12'}}, expect: {denials: [is unsigned], warnings: [end of life on 2024-11-12]}")
                .map(
                    rest ->
                        "- {name: c, manifest: "
                            + Yaml.podOf("m.io/x:1")
                            + ", registry: {'m.io/x:1': "
                            + rest
                            + "}\n")
                .collect(joining()));
    Files.writeString(
        folder.resolve("policy.yaml"),
        Yaml.imagePolicy(
            "p",
            "endOfLife: Warn\nverify: [{images: [m.io], notation: "
                + NotationSigner.mcrTrust()
                + "}]"));
    assertThat(run("", "test", file).ok().lines().filter(line -> line.startsWith("PASS")))
        .hasSize(4);
  }

  @Test
  void eachWrongExpectationFailsWithADiffAndInJunit() throws Exception {
    List<String> wrong =
        List.of(
            "allowed: false",
            "unchanged: true",
            "denials: [x]",
            "warnings: [x]",
            "changedBy: []",
            "images: [a.io/x]",
            "contains: {spec: {containers: [{name: main, image: b.io/x}]}}",
            "contains: {spec: {containers: null}}");
    Path file =
        suite(
            wrong.stream()
                    .map(
                        expect ->
                            "- {name: '<&', manifest: "
                                + Yaml.podOf("a.io/x")
                                + ", expect: {"
                                + expect
                                + "}}\n")
                    .collect(joining())
                + "- {name: denied, manifest: "
                + Yaml.podOf("q.io/x")
                + ", expect: {unchanged: true}}\n");
    Shell.Result result = run("", "test", folder, "--junit", folder.resolve("out.xml"));
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out())
        .doesNotContain("PASS")
        .contains(
            "FAIL s: <& (" + file + ":7)",
            "-      image: b.io/x\n+      image: m.io/x",
            "is not from an allowed source");
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("out.xml").toFile())
                .getElementsByTagName("failure")
                .getLength())
        .isEqualTo(wrong.size() + 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{name: a, manifestFile: absent.yaml, expect: {allowed: true}}|manifestFile: \"absent.yaml\" does not exist",
        "{name: a, manifestFile: policy.yaml, expect: {}}|so the case could not fail",
        "{name: a, manifestFile: policy.yaml, expect: {allowed: true}}|holds no workload",
        "{name: a, expect: {alowed: true}}|Did you mean \"allowed\"?"
      })
  void aMistakeInATestIsBadInput(String written, String message) throws IOException {
    Shell.Result result = run("", "test", suite("- " + written));
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("test.yaml:7: spec.cases[0]", message);
  }

  @Test
  void checkExplainsEveryPolicy() throws IOException {
    Path policies =
        Files.writeString(
            folder.resolve("p.yaml"),
            String.join(
                "\n---\n",
                Yaml.imagePolicy("elsewhere", "deny: ['*']\nmatch: {namespaces: [x]}"),
                Yaml.imagePolicy("excluded", "deny: ['*']\nexclude: {namespaces: [default]}"),
                Yaml.imagePolicy("fine", "allow: [a.io]"),
                Yaml.hook("old", "script: x"),
                Yaml.hook("new", "script: x\nreplaces: [old]"),
                Yaml.policy("TrainerOverride", "t", "scope: MPI"),
                Yaml.policy(
                    "PolicyException",
                    "e",
                    "{policies: [{kind: StartupHook, name: new}], reason: r, expiresAt: 2020-01-01}")));
    assertThat(
            run(Yaml.podOf("a.io/x").toString(), "check", "-p", policies, "-f", "-", "--explain")
                .ok())
        .contains(
            "ImagePolicy/elsewhere did not apply: namespace \"default\" is not among match.namespaces.",
            "ImagePolicy/excluded did not apply: the pod meets every condition of exclude.",
            "ImagePolicy/fine applied: it matches, in mode Enforce, and found nothing to change or refuse.",
            "StartupHook/new applied: it matches, in mode Enforce, and changed the workload.",
            "StartupHook/old did not apply: another hook replaces it.",
            "TrainerOverride/t did not apply: the pod has no training container named node.",
            "PolicyException/e did not apply: it expired at 2020-01-01T00:00:00Z.");
  }

  @Test
  void sarifGivesTheFileAndTheLine() {
    Shell.Result result =
        run("", "check", "-p", "policies/starter", "-f", "./policies/examples", "-o", "sarif");
    assertThat(result.status()).isEqualTo(1);
    JsonNode finding = Json.MAPPER.readTree(result.out()).at("/runs/0/results/0");
    assertThat(
            Stream.of(
                    "/ruleId",
                    "/level",
                    "/locations/0/physicalLocation/artifactLocation/uri",
                    "/locations/0/physicalLocation/region/startLine")
                .map(field -> finding.at(field).asString()))
        .containsExactly(
            "ImagePolicy/mcr-only", "error", "policies/examples/forbidden-job.yaml", "12");
  }

  private static String log() {
    var out = new ByteArrayOutputStream();
    try (var log = new AuditLog(new PrintStream(out, true, UTF_8), new SimpleMeterRegistry())) {
      for (int day = 1; day <= 4; day++) {
        log.add(
            new Verdict(
                Instant.parse("2026-01-0" + day + "T00:00:00Z"),
                "r",
                Stage.VALIDATE,
                "CREATE",
                day == 1 ? "bob\u001b" : "alice",
                "v1",
                "Pod",
                "team-" + day % 2,
                "p",
                "",
                Optional.empty(),
                day == 4,
                List.of(
                    Finding.of(
                            day == 1 ? Finding.Level.WARN : Finding.Level.DENY,
                            Finding.Reason.VIOLATION,
                            "ImagePolicy/p" + day)
                        .at("f", "v")
                        .saying("is bad", "Mend it."))));
      }
    }
    return "\uFEFFINFO starting\r\n"
        + out.toString(UTF_8).replaceAll("(?m)^", "[pod/a] ").replace("\n", "\r\n")
        + "{\"decision\":\"den";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-A|p1 p2 p3",
        "--dry-runs|p1 p2 p3 p4",
        "-n=team-1|p1 p3",
        "--user=ali*|p2 p3",
        "--policy=p2|p2",
        "--policy=imagepolicy/p3|p3",
        "--decision=warned|p1",
        "--since=2026-01-02|p2 p3",
        "--until=2026-01-02T00:00:00Z|p1 p2",
        "--since=1h|"
      })
  void auditFiltersTheLog(String flag, String policies) {
    Shell.Result result = run(log(), "audit", "-f", "-", "-o", "json", flag);
    assertThat(
            Json.MAPPER
                .readTree(result.ok())
                .valueStream()
                .map(entry -> Json.text(entry.at("/policies/0")).substring(12))
                .collect(joining(" ")))
        .isEqualTo(policies == null ? "" : policies);
    assertThat(result.err()).contains("left out 1 line");
  }

  @Test
  void auditPrintsATableAndASummary() {
    assertThat(run(log(), "audit", "-f", "-").ok())
        .containsPattern(
            "2026-01-01T00:00:00Z +1 +warned +team-1 +Pod/p +bob\\\\u001b +ImagePolicy/p1 +f: \"v\" is bad. Mend it.");
    assertThat(run(log(), "audit", "-f", "-", "--summary").ok())
        .containsPattern("user +alice +2 +2 .*\nuser +bob\\S+ +0 +1");
  }

  @Test
  void bothKindsOfCompletionKnowTheCommands() {
    assertThat(run("", "completion", "kubectl", "--", "audit", "--su").ok())
        .isEqualTo("--summary\n:0\n");
    assertThat(
            Shell.run(
                    new ProcessBuilder("bash"),
                    run("", "completion", "bash").ok()
                        + "COMP_WORDS=(podwright doc); COMP_CWORD=1; COMP_LINE='podwright doc'; _complete_podwright; echo \"${COMPREPLY[@]}\"")
                .out())
        .isEqualTo("doctor\n");
  }
}

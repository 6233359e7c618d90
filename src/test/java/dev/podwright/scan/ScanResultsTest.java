package dev.podwright.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Stage;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Owner;
import dev.podwright.support.NotationSigner;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What becomes of a scan's findings: counts, Reports, and their bounds. */
class ScanResultsTest {
  private static Finding finding(Finding.Level level, String policy, String image) {
    return Finding.of(level, Finding.Reason.VIOLATION, policy)
        .at("spec.image", image)
        .saying("is not allowed");
  }

  private static Finding denial(String image) {
    return finding(Finding.Level.DENY, "ImagePolicy/a", image);
  }

  private static Owner job(String name) {
    return new Owner("batch/v1", "Job", name, "uid-" + name);
  }

  private static ClusterScan.Subject subject(String name, Finding... findings) {
    return new ClusterScan.Subject("ns", job(name), List.of(findings), Set.of());
  }

  private static Finding excepted() {
    return new Finding(
        Finding.Level.EXCEPTED,
        Finding.Level.DENY,
        Finding.Reason.VIOLATION,
        "ImagePolicy/c",
        "spec.image",
        "x",
        "is not allowed",
        "",
        Optional.of(new Finding.ExceptionNote("PolicyException/e", "why", Optional.empty())),
        "");
  }

  @Test
  void aWorkloadCountsOnceForAPolicyAndAnExceptedOneCountsForTheException() {
    assertThat(
            ScanCounts.of(
                List.of(
                    subject("one", denial("x"), denial("y")),
                    subject("two", denial("x"), excepted()))))
        .isEqualTo(
            Map.of(
                "ImagePolicy/a",
                new ScanCounts(2, 2, 0, 0),
                "PolicyException/e",
                new ScanCounts(1, 0, 0, 0)));
  }

  @Test
  void reportsAreCreatedUpdatedAndDeletedAndAnUnchangedOneIsLeft() {
    var same = subject("same", denial("x"));
    var changed = subject("changed", denial("y"));
    var added = subject("added", denial("x"));
    JsonNode fixed = Reports.of(subject("fixed", denial("x")));
    ObjectNode stored = Reports.of(same);
    stored.withObject("/metadata").put("resourceVersion", "7");
    // The API server returns keys in another order.
    stored
        .withObject("/summary")
        .put("pass", stored.withObject("/summary").remove("pass").intValue());
    assertThat(
            Reports.changes(
                List.of(same, changed, added),
                Stream.of(stored, Reports.of(subject("changed", denial("x"))), fixed)
                    .map(Reports.Stored::of)
                    .toList()))
        .isEqualTo(
            new Reports.Changes(List.of(added), List.of(changed), List.of(ObjectRef.of(fixed))));
  }

  @Test
  void aReportHasOneResultForEachPolicyTheGravestFirst() {
    JsonNode report =
        Reports.of(
            subject(
                "one",
                excepted(),
                finding(Finding.Level.AUDIT, "ImagePolicy/b", "x"),
                denial("x"),
                denial("y")));
    assertThat(report.get("summary"))
        .isEqualTo(Yaml.object("{pass: 0, fail: 1, warn: 1, error: 0, skip: 1}"));
    assertThat(report.get("results").findValuesAsString("result"))
        .containsExactly("fail", "warn", "skip");
    assertThat(Json.text(report.at("/results/0/message")))
        .isEqualTo(denial("x").detail() + " " + denial("y").detail());
  }

  @Test
  void aPodsFindingsGoToItsTopLevelOwnerWithoutRepeats() {
    var cron = new Owner("batch/v1", "CronJob", "nightly", "uid-cron");
    var pod = new Owner("v1", "Pod", "p", "uid-pod");
    ClusterScan.Result result =
        ClusterScan.group(
            Stream.of(
                    new ClusterScan.Seen(
                        "ns",
                        pod,
                        Optional.of(job("run")),
                        List.of(denial("x"), denial("sidecar")),
                        Set.of("ImagePolicy/b")),
                    new ClusterScan.Seen(
                        "ns", job("run"), Optional.of(cron), List.of(denial("x")), Set.of()),
                    new ClusterScan.Seen(
                        "ns",
                        cron,
                        Optional.empty(),
                        List.of(denial("x")),
                        Set.of("ImagePolicy/a")),
                    new ClusterScan.Seen("ns", job("clean"), Optional.empty(), List.of(), Set.of()))
                .collect(Collectors.toMap(seen -> seen.self().uid(), seen -> seen)),
            List.of(),
            List.of());
    assertThat(result)
        .isEqualTo(
            new ClusterScan.Result(
                List.of(
                    new ClusterScan.Subject(
                        "ns",
                        cron,
                        List.of(denial("x"), denial("sidecar")),
                        Set.of("ImagePolicy/a", "ImagePolicy/b")),
                    subject("clean")),
                List.of(),
                List.of()));
  }

  @Test
  void whatWasNotCheckedOrComesFromNoPolicyIsNoViolation() {
    List<Finding> findings =
        List.of(
            denial("x"),
            finding(Finding.Level.NOT_CHECKED, "ImagePolicy/a", "y"),
            finding(Finding.Level.DENY, Finding.BUILT_IN, "z"));
    assertThat(ScanController.countedIn(Json.object(), findings)).isEqualTo(findings.subList(0, 2));
    List<ClusterScan.Subject> notChecked = List.of(subject("one", findings.get(1)));
    assertThat(ScanCounts.of(notChecked))
        .isEqualTo(Map.of("ImagePolicy/a", new ScanCounts(0, 0, 0, 1)));
    assertThat(Reports.changes(notChecked, List.of()))
        .isEqualTo(new Reports.Changes(List.of(), List.of(), List.of()));
    assertThat(Reports.of(subject("one", findings.get(0), findings.get(1))))
        .isEqualTo(Reports.of(subject("one", findings.get(0))));
  }

  @ParameterizedTest
  @CsvSource({"Enforce,Pod", "Warn,Pod", "Audit,Pod", "Audit,Deployment"})
  void wouldBeDeniedIsToldFromWouldBeChangedAndFromNotChecked(String mode, String kind) {
    Reviews reviews =
        Reviews.under(
                Yaml.imagePolicy(
                    "a",
                    "mode: "
                        + mode
                        + "\nallow: [m.io]\nforbidTags: [latest]\nrewrite: [{from: a.io, to: m.io}]\nverify: [{images: [m.io/signed], notation: "
                        + NotationSigner.mcrTrust()
                        + "}]"))
            .otherImages(new Answer.NotChecked<>());
    List<ClusterScan.Subject> subjects =
        Stream.of(
                "q.io/x:1",
                "a.io/x:latest",
                "a.io/x:1",
                "a.io/x:2",
                "a.io/x:3",
                "m.io/x:1",
                "m.io/signed@" + Reviews.DIGEST)
            .map(
                image ->
                    subject(
                        image,
                        reviews
                            .review(Stage.SCAN, null, Yaml.workload(kind, Yaml.podOf(image)))
                            .findings()
                            .toArray(Finding[]::new)))
            .toList();
    assertThat(ScanCounts.of(subjects))
        .isEqualTo(Map.of("ImagePolicy/a", new ScanCounts(5, 2, 3, 1)));
  }

  @Test
  void pastTheBudgetAWorkloadStillCountsForEachPolicy() {
    var kept = new KeptFindings();
    String padding = "x".repeat(5000);
    for (int i = 0; i < 30_000; i++) {
      assertThat(kept.keep(List.of(denial(i + padding))).get(0).value().length())
          .isLessThanOrEqualTo(1024);
    }
    List<Finding> many =
        Stream.concat(
                Stream.iterate(0, i -> i + 1).limit(100).map(i -> denial("new" + i)),
                Stream.of(excepted()))
            .toList();
    assertThat(kept.keep(many))
        .allMatch(finding -> finding.value().isEmpty())
        .map(Finding::policy)
        .containsExactly("ImagePolicy/a", "ImagePolicy/c");
  }
}

package dev.podwright.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Outcome;
import dev.podwright.engine.Stage;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class AuditSummaryTest {
  private static Verdict verdict(String image) {
    Reviews reviews =
        Reviews.under(
            Yaml.imagePolicy(
                "trial", "mode: Audit\nallow: [m.io]\nrewrite: [{from: a.io, to: m.io}]"),
            Yaml.imagePolicy("firm", "deny: [bad.io]"));
    return new Verdict(
        Instant.EPOCH,
        "u",
        Stage.VALIDATE,
        "CREATE",
        "ann",
        "batch/v1",
        "Job",
        "a",
        "j",
        "",
        Optional.empty(),
        false,
        reviews.review(Stage.VALIDATE, null, Yaml.workload("Job", Yaml.podOf(image))).findings());
  }

  @Test
  void eachPolicyIsCountedForWhatItDidOrWouldDo() {
    var summary = new AuditSummary();
    Stream.of("a.io/x:1", "a.io/y:1", "q.io/x:1", "bad.io/x:1")
        .map(image -> Json.MAPPER.readTree(verdict(image).toLogLine()))
        .forEach(line -> summary.add(AuditEntry.ofLogLine(line).orElseThrow()));
    assertThat(summary.top().get("policy"))
        .containsExactly(
            new AuditSummary.Row("ImagePolicy/trial", 0, 4, 2, 2, 0),
            new AuditSummary.Row("ImagePolicy/firm", 1, 1, 0, 0, 0));
  }

  @ParameterizedTest
  @CsvSource({"a.io/x:1,WOULD_CHANGE", "q.io/x:1,WOULD_DENY"})
  void anEventTellsTheSame(String image, Outcome expected) {
    ObjectNode event = Json.object().put("eventTime", Instant.EPOCH.toString());
    Meta.setAnnotation(event, VerdictEvent.KEY, VerdictEvent.of(verdict(image)).get(0).facts());
    assertThat(AuditEntry.ofEvent(event).orElseThrow().outcomes())
        .isEqualTo(Map.of("ImagePolicy/trial", Set.of(expected)));
  }
}

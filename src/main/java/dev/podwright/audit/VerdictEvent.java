package dev.podwright.audit;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.Api;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Outcome;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.client.Event;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * What one Event says. Verdicts that say the same are one series.
 *
 * @param facts what the note says in words, as JSON
 */
public record VerdictEvent(
    String namespace,
    String apiVersion,
    String kind,
    String name,
    String uid,
    String action,
    Finding.Level level,
    String note,
    String facts) {
  /**
   * The key of the annotation that holds {@link #facts}, and of a label to find these Events by.
   */
  public static final String KEY = Api.GROUP + "/verdict";

  /** One for each level of finding, except changes. A denied request gets only its denial. */
  static List<VerdictEvent> of(Verdict verdict) {
    return verdict.findings().stream()
        .map(Finding::level)
        .distinct()
        .filter(
            level ->
                level.compareTo(Finding.Level.EXCEPTED) <= 0
                    && (verdict.level() != Finding.Level.DENY || level == Finding.Level.DENY))
        .map(level -> of(verdict, level))
        .toList();
  }

  private static VerdictEvent of(Verdict verdict, Finding.Level level) {
    List<Finding> findings = verdict.findingsAt(level);
    String decision = AuditDecision.of(level).word();
    String opening =
        Text.printable(
            verdict.kind()
                + " "
                + cut(verdict.name())
                + " from "
                + Text.cut(verdict.user(), 200)
                + " was "
                + decision
                + (level == Finding.Level.EXCEPTED ? " from " : " by ")
                + Text.cut(Verdict.policies(findings), 200)
                + ". ");
    String note =
        Event.asNote(opening + findings.stream().map(Finding::detail).collect(joining(" ")));
    List<String> named =
        findings.stream()
            .flatMap(finding -> Stream.of(finding.policy(), finding.exceptedBy()))
            .filter(id -> !id.isEmpty())
            .distinct()
            .toList();
    ObjectNode facts =
        Json.object()
            .put("decision", decision)
            .put("user", cut(verdict.user()))
            .put("detailsAt", opening.length())
            .set("policies", Json.array(named));
    if (level != Finding.Level.DENY) {
      addOutcomes(facts, verdict, level);
    }
    Owner subject = verdict.subject();
    return new VerdictEvent(
        verdict.namespace(),
        cut(subject.apiVersion()),
        cut(subject.kind()),
        cut(subject.name()),
        cut(subject.uid()),
        verdict.operation(),
        level,
        note,
        facts.toString());
  }

  private static void addOutcomes(ObjectNode facts, Verdict verdict, Finding.Level level) {
    for (String policy : Json.strings(facts.path("policies"))) {
      List<Finding> own =
          verdict.findings().stream()
              .filter(finding -> finding.level() == level && finding.policy().equals(policy))
              .toList();
      List<String> outcomes = Outcome.of(own).stream().map(Outcome::word).toList();
      if (!outcomes.isEmpty()) {
        facts.withObjectProperty("outcomes").set(policy, Json.array(outcomes));
      }
    }
  }

  private static String cut(String value) {
    return Text.cut(value, 253);
  }

  private String newName() {
    return Text.slug(name, 200, "podwright")
        + "."
        + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
  }

  Event toEvent(String reporter, Instant first, Event.Series series) {
    String decision = AuditDecision.of(level).capitalized();
    return new Event(
        namespace,
        newName(),
        new Event.Subject(apiVersion, kind, namespace, name, uid),
        level.compareTo(Finding.Level.WARN) <= 0 ? Event.Type.Warning : Event.Type.Normal,
        "Policy" + decision,
        action,
        note,
        reporter,
        first,
        series.count() > 1 ? Optional.of(series) : Optional.empty(),
        Map.of(KEY, decision),
        Map.of(KEY, facts));
  }
}

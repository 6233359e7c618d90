package dev.podwright.audit;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Outcome;
import dev.podwright.k8s.Meta;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A verdict, as it is read back from an Event, the denial history or the log.
 *
 * @param first the time of the first repeat
 * @param time of the last repeat
 * @param policies with the exceptions that were used
 * @param outcomes by policy, where the record tells
 */
public record AuditEntry(
    Instant first,
    Instant time,
    int count,
    String decision,
    String namespace,
    String kind,
    String name,
    String user,
    List<String> policies,
    Map<String, Set<Outcome>> outcomes,
    String message,
    boolean dryRun) {
  /** From a core v1 Event. Empty for one that is not Podwright's. */
  public static Optional<AuditEntry> ofEvent(JsonNode event) {
    JsonNode record = Json.objectOrEmpty(Meta.annotation(event, VerdictEvent.KEY));
    return Json.instant(event.path("series").path("lastObservedTime"))
        .or(() -> Json.instant(event.path("eventTime")))
        .filter(time -> !record.isEmpty())
        .map(
            time ->
                new AuditEntry(
                    Json.instant(event.path("eventTime")).orElse(time),
                    time,
                    event.path("series").path("count").intValue(1),
                    Json.text(record, "decision"),
                    Meta.namespace(event),
                    Json.text(event, "involvedObject", "kind"),
                    Json.text(event, "involvedObject", "name"),
                    Json.text(record, "user"),
                    Json.strings(record.path("policies")),
                    outcomesIn(record),
                    from(Json.text(event, "message"), record.path("detailsAt").intValue(0)),
                    false));
  }

  /** From a line of the log. As in an Event, a pod that has an owner is listed under the owner. */
  static Optional<AuditEntry> ofLogLine(JsonNode line) {
    JsonNode subject = line.has("owner") ? line.get("owner") : line;
    List<JsonNode> findings = line.path("findings").valueStream().toList();
    return Json.instant(line.path("time"))
        .filter(time -> !findings.isEmpty())
        .map(
            time ->
                new AuditEntry(
                    time,
                    time,
                    1,
                    Json.text(line, "decision"),
                    Json.text(line, "namespace"),
                    Json.text(subject, "kind"),
                    Json.text(subject, "name"),
                    Json.text(line, "user"),
                    findings.stream()
                        .flatMap(
                            finding ->
                                Stream.of(
                                    Json.text(finding, "policy"), Json.text(finding, "exception")))
                        .filter(id -> !id.isEmpty())
                        .distinct()
                        .toList(),
                    outcomesOf(findings),
                    findings.stream().map(AuditEntry::detail).distinct().collect(joining(" ")),
                    line.path("dryRun").booleanValue(false)));
  }

  /** From the history of a namespace. */
  static AuditEntry ofDenial(String namespace, Denial denial) {
    return new AuditEntry(
        denial.first(),
        denial.last(),
        denial.count(),
        AuditDecision.DENIED.word(),
        namespace,
        denial.key().kind(),
        denial.key().name(),
        denial.key().user(),
        denial.key().policies(),
        allDenied(denial.key().policies()),
        denial.key().message(),
        false);
  }

  private static Map<String, Set<Outcome>> allDenied(List<String> policies) {
    return policies.stream()
        .distinct()
        .collect(Collectors.toMap(policy -> policy, policy -> Set.of(Outcome.DENIED)));
  }

  private static Map<String, Set<Outcome>> outcomesIn(JsonNode record) {
    if (Json.text(record, "decision").equals(AuditDecision.DENIED.word())) {
      return allDenied(Json.strings(record.path("policies")));
    }
    Map<String, Set<Outcome>> outcomes = new HashMap<>();
    record
        .path("outcomes")
        .forEachEntry(
            (policy, words) -> Json.strings(words).forEach(word -> note(outcomes, policy, word)));
    return outcomes;
  }

  private static Map<String, Set<Outcome>> outcomesOf(List<JsonNode> findings) {
    Map<String, Set<Outcome>> outcomes = new HashMap<>();
    for (JsonNode finding : findings) {
      note(
          outcomes,
          Json.text(finding, "policy"),
          Json.text(finding, "level").equals("deny")
              ? Outcome.DENIED.word()
              : Json.text(finding, "outcome"));
    }
    return outcomes;
  }

  private static void note(Map<String, Set<Outcome>> outcomes, String policy, String word) {
    Outcome.named(word)
        .ifPresent(
            outcome -> outcomes.computeIfAbsent(policy, key -> new HashSet<>()).add(outcome));
  }

  /** In the log, a finding's message begins with its policy, which is shown in its own column. */
  private static String detail(JsonNode finding) {
    String message = Json.text(finding, "message");
    String prefix = Json.text(finding, "policy") + ": ";
    return message.startsWith(prefix) ? message.substring(prefix.length()) : message;
  }

  /** An Event's annotation says where its opening sentence ends. */
  private static String from(String text, int offset) {
    return text.substring(Math.max(0, Math.min(offset, text.length())));
  }

  boolean was(AuditDecision expected) {
    return expected.word().equals(decision);
  }

  public String workload() {
    return kind + "/" + name;
  }

  public ObjectNode toJson() {
    return Json.object()
        .put("time", time.toString())
        .put("first", first.toString())
        .put("count", count)
        .put("decision", decision)
        .put("namespace", namespace)
        .put("kind", kind)
        .put("name", name)
        .put("user", user)
        .put("message", message)
        .put("dryRun", dryRun)
        .set("policies", Json.array(policies));
  }
}

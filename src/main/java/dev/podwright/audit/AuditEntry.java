package dev.podwright.audit;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A verdict, as it is read back from an Event or from the log.
 *
 * @param time of the last repeat
 * @param policies with the exceptions that were used
 */
public record AuditEntry(
    Instant time,
    int count,
    String decision,
    String namespace,
    String kind,
    String name,
    String user,
    List<String> policies,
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
                    time,
                    event.path("series").path("count").intValue(1),
                    Json.text(record, "decision"),
                    Meta.namespace(event),
                    Json.text(event, "involvedObject", "kind"),
                    Json.text(event, "involvedObject", "name"),
                    Json.text(record, "user"),
                    Json.strings(record.path("policies")),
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
                    findings.stream().map(AuditEntry::detail).distinct().collect(joining(" ")),
                    line.path("dryRun").booleanValue(false)));
  }

  /** The log's format fixes where a message's detail starts: after the policy and ": ". */
  private static String detail(JsonNode finding) {
    return from(Json.text(finding, "message"), Json.text(finding, "policy").length() + 2);
  }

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

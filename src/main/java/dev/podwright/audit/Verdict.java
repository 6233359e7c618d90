package dev.podwright.audit;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Stage;
import dev.podwright.k8s.Owner;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Who submitted what, and what the policies said.
 *
 * @param request the UID of the admission request
 * @param name the object's name, or its {@code generateName} when it has none yet
 * @param uid the object's, when it is already stored; else empty
 */
public record Verdict(
    Instant time,
    String request,
    Stage stage,
    String operation,
    String user,
    String apiVersion,
    String kind,
    String namespace,
    String name,
    String uid,
    Optional<Owner> owner,
    boolean dryRun,
    List<Finding> findings) {

  /** The version of the log's format. Fields may be added to it, but never removed or changed. */
  private static final String SCHEMA = "podwright.dev/audit/v1";

  private static final int MAX_FINDINGS = 50;
  private static final int MAX_FINDINGS_IN_CLUSTER = 20;
  private static final int MAX_FIELD_BYTES = 2048;

  /** The most severe level among the findings. */
  public Finding.Level level() {
    return findings.isEmpty()
        ? Finding.Level.AUDIT
        : Collections.min(findings, Comparator.comparing(Finding::level)).level();
  }

  /** As many as an Event, or an entry of the denial history, has room for. */
  List<Finding> findingsAt(Finding.Level wanted) {
    return findings.stream()
        .filter(finding -> finding.level() == wanted)
        .limit(MAX_FINDINGS_IN_CLUSTER)
        .toList();
  }

  /**
   * A controller's object may never come to exist, so its verdict is listed under the controller.
   */
  Owner subject() {
    return owner.orElseGet(() -> new Owner(apiVersion, kind, name, uid));
  }

  public String decision() {
    return AuditDecision.of(level()).word();
  }

  /** For the API server's audit log. It puts the webhook's name before each key. */
  public Map<String, String> auditAnnotations() {
    return Map.of(
        "decision", decision(),
        "policies", Text.cut(policies(findings), MAX_FIELD_BYTES),
        "findings",
            Text.cut(
                findings.stream().map(Finding::message).collect(joining("\n")),
                2 * MAX_FIELD_BYTES));
  }

  static String policies(List<Finding> findings) {
    return findings.stream().map(Finding::policy).distinct().collect(joining(", "));
  }

  byte[] toLogLine() {
    ObjectNode line =
        Json.object()
            .put("schema", SCHEMA)
            .put("time", time.toString())
            .put("decision", decision())
            .put("stage", stage.name().toLowerCase(Locale.ROOT))
            .put("operation", operation)
            .put("user", cut(user))
            .put("apiVersion", cut(apiVersion))
            .put("kind", kind)
            .put("namespace", cut(namespace))
            .put("name", cut(name));
    owner.ifPresent(
        found ->
            line.putObject("owner").put("kind", cut(found.kind())).put("name", cut(found.name())));
    line.put("dryRun", dryRun).put("request", cut(request));
    ArrayNode list = line.putArray("findings");
    List<Finding> mostSevereFirst = new ArrayList<>(findings);
    mostSevereFirst.sort(Comparator.comparing(Finding::level));
    mostSevereFirst
        .subList(0, Math.min(MAX_FINDINGS, findings.size()))
        .forEach(finding -> list.add(finding.toJson()));
    if (findings.size() > MAX_FINDINGS) {
      line.put("omittedFindings", findings.size() - MAX_FINDINGS);
    }
    return Json.bytes(line);
  }

  private static String cut(String value) {
    return Text.cut(value, MAX_FIELD_BYTES);
  }
}

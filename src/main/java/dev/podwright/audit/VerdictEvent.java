package dev.podwright.audit;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.Api;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.Owner;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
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

  /** One for each level that it has, less changes. Beside a denial, the rest came to nothing. */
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

  private static String decision(Finding.Level level) {
    return switch (level) {
      case DENY -> "Denied";
      case WARN -> "Warned";
      case EXCEPTED -> "Excepted";
      default -> "Audited";
    };
  }

  /** A controller's object may never come to exist, so its Event is attached to the controller. */
  private static VerdictEvent of(Verdict verdict, Finding.Level level) {
    List<Finding> findings =
        verdict.findings().stream().filter(finding -> finding.level() == level).limit(20).toList();
    String decision = decision(level).toLowerCase(Locale.ROOT);
    String opening =
        Text.printable(
            verdict.kind()
                + " "
                + Text.cut(verdict.name(), 253)
                + " from "
                + Text.cut(verdict.user(), 200)
                + " was "
                + decision
                + (level == Finding.Level.EXCEPTED ? " from " : " by ")
                + Text.cut(Verdict.policies(findings), 200)
                + ". ");
    String note =
        EventJson.note(opening + findings.stream().map(Finding::detail).collect(joining(" ")));
    ObjectNode facts =
        Json.object()
            .put("decision", decision)
            .put("user", cut(verdict.user()))
            .put("detailsAt", opening.length())
            .set(
                "policies",
                Json.array(
                    findings.stream()
                        .flatMap(finding -> Stream.of(finding.policy(), finding.exceptedBy()))
                        .filter(id -> !id.isEmpty())
                        .distinct()
                        .toList()));
    Owner subject =
        verdict
            .owner()
            .orElseGet(
                () ->
                    new Owner(verdict.apiVersion(), verdict.kind(), verdict.name(), verdict.uid()));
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

  private static String cut(String value) {
    return Text.cut(value, 253);
  }

  String newName() {
    String stem = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    stem = stem.substring(0, Math.min(stem.length(), 200)).replaceAll("^-|-$", "");
    return (stem.isEmpty() ? "podwright" : stem)
        + "."
        + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
  }

  ObjectNode toJson(String eventName, String reporter, Instant first, Instant last, int count) {
    ObjectNode event =
        EventJson.of(eventName, namespace, "webhook", reporter, first)
            .setAll(count > 1 ? seriesPatch(last, count) : Json.object());
    event
        .putObject("regarding")
        .put("apiVersion", apiVersion)
        .put("kind", kind)
        .put("namespace", namespace)
        .put("name", name)
        .put("uid", uid);
    event.withObject("/metadata/annotations").put(KEY, facts);
    event.withObject("/metadata/labels").put(KEY, decision(level));
    return event
        .put("type", level.compareTo(Finding.Level.WARN) <= 0 ? "Warning" : "Normal")
        .put("reason", "Policy" + decision(level))
        .put("action", action)
        .put("note", note);
  }

  static ObjectNode seriesPatch(Instant last, int count) {
    ObjectNode patch = Json.object();
    patch
        .putObject("series")
        .put("count", count)
        .put("lastObservedTime", EventJson.MICRO_TIME.format(last));
    return patch;
  }
}

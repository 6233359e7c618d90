package dev.podwright.nodehealth;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One thing that was seen on a node.
 *
 * @param source each has its own clock, so its times are compared only with its own
 */
record Evidence(String source, Instant time, String text) {
  /** Evidence dated further ahead is ignored: it would hide every real fault until that time. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  private static final int MAX_QUOTED_BYTES = 400;

  /**
   * The newest fault from each source. Events from before the policy do not count; a condition that
   * still holds does.
   *
   * @param reports the node agent's Events
   * @param events node-problem-detector's
   */
  static List<Evidence> faults(
      HealthPolicy policy,
      JsonNode node,
      List<JsonNode> reports,
      List<JsonNode> events,
      Instant now) {
    CompiledNodeHealthPolicy rules = policy.rules();
    Stream<Evidence> kernel =
        reports.stream()
            .flatMap(
                report ->
                    rules
                        .faultInKernelLine(Json.text(report, "message"))
                        .map(
                            fault ->
                                of(
                                    "kernel",
                                    newest(report, "/metadata/creationTimestamp"),
                                    fault + " in the kernel's log",
                                    report))
                        .stream());
    Stream<Evidence> detected =
        events.stream()
            .filter(
                event ->
                    rules.isFaultEvent(Json.text(event, "reason"), Json.text(event, "message")))
            .map(
                event ->
                    of(
                        "events",
                        newest(
                            event,
                            "/metadata/creationTimestamp",
                            "/lastTimestamp",
                            "/series/lastObservedTime"),
                        "the Event " + Json.text(event, "reason"),
                        event));
    Stream<Evidence> conditions =
        node.at("/status/conditions")
            .valueStream()
            .filter(
                condition ->
                    Json.text(condition, "status").equals("True")
                        && rules.isFaultCondition(
                            Json.text(condition, "type"), Json.text(condition, "message")))
            .map(
                condition ->
                    of(
                        "condition/" + Json.text(condition, "type"),
                        newest(condition, "/lastTransitionTime"),
                        "the condition " + Json.text(condition, "type"),
                        condition));
    Map<String, Evidence> bySource = new TreeMap<>();
    Stream.concat(
            Stream.concat(kernel, detected)
                .filter(
                    seen ->
                        !seen.time().isBefore(policy.created())
                            && seen.time().isBefore(now.plus(CLOCK_SKEW))),
            conditions)
        .forEach(
            seen ->
                bySource.merge(
                    seen.source(),
                    seen,
                    (one, other) -> other.time().isAfter(one.time()) ? other : one));
    return List.copyOf(bySource.values());
  }

  private static Evidence of(String source, Instant time, String what, JsonNode carrier) {
    String message = Json.text(carrier, "message");
    return new Evidence(
        source,
        time,
        Text.printable(
            what + (message.isEmpty() ? "" : ": " + Text.cut(message, MAX_QUOTED_BYTES))));
  }

  private static Instant newest(JsonNode object, String... fields) {
    return Stream.of(fields)
        .flatMap(field -> Json.instant(object.at(field)).stream())
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }
}

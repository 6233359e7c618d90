package dev.podwright.nodes.health;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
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
 * @param certainFault a name for it that quotes nothing, if no tenant can have faked it; otherwise
 *     empty
 */
record Evidence(String source, Instant time, String text, String certainFault) {
  /** Evidence dated further ahead is ignored: it would hide every real fault until that time. */
  static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  private static final int MAX_QUOTED_BYTES = 400;

  /**
   * The newest fault of each source and certainty, the oldest first. Events from before the policy
   * do not count; a condition that still holds does.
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
                                    fault.name() + " in the kernel's log",
                                    fault.isDriversOwn() ? fault.name() : "",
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
                        "",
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
                    seen.source() + seen.certainFault().isEmpty(),
                    seen,
                    (one, other) -> other.time().isAfter(one.time()) ? other : one));
    return bySource.values().stream().sorted(Comparator.comparing(Evidence::time)).toList();
  }

  private static Evidence of(
      String source, Instant time, String what, String certainFault, JsonNode carrier) {
    String message = Json.text(carrier, "message");
    return new Evidence(
        source,
        time,
        Text.printable(
            what + (message.isEmpty() ? "" : ": " + Text.cut(message, MAX_QUOTED_BYTES))),
        certainFault);
  }

  private static Instant newest(JsonNode object, String... fields) {
    return Stream.of(fields)
        .flatMap(field -> Json.instant(object.at(field)).stream())
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }
}

package dev.podwright.nodes.health;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.Condition;
import dev.podwright.k8s.Node;
import dev.podwright.k8s.SeenEvent;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One thing that was seen on a node.
 *
 * @param source each has its own clock, so its times are compared only with its own
 * @param confirmedAs a name for the fault that quotes nothing, if no tenant can have faked it
 */
record Evidence(String source, Instant time, String text, Optional<String> confirmedAs) {
  /** Evidence dated further ahead is ignored: it would hide every real fault until that time. */
  static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  private static final int MAX_QUOTED_BYTES = 400;

  /**
   * The newest confirmed and unconfirmed fault of each source, the oldest first. Events from before
   * the policy do not count; a condition that is still True does.
   *
   * @param kernel the node agent's Events
   * @param detector node-problem-detector's
   */
  static List<Evidence> faults(
      HealthPolicy policy,
      Node node,
      List<SeenEvent> kernel,
      List<SeenEvent> detector,
      Instant now) {
    CompiledNodeHealthPolicy rules = policy.rules();
    Stream<Evidence> events =
        Stream.concat(
                kernel.stream().flatMap(event -> inKernelLine(event, rules).stream()),
                detector.stream()
                    .filter(event -> rules.isFaultEvent(event.reason(), event.message()))
                    .map(Evidence::ofDetector))
            .filter(seen -> !seen.time().isBefore(policy.created()))
            .filter(seen -> seen.time().isBefore(now.plus(CLOCK_SKEW)));
    Stream<Evidence> conditions =
        node.problems().stream()
            .filter(condition -> rules.isFaultCondition(condition.type(), condition.message()))
            .map(Evidence::ofCondition);
    Map<String, Evidence> newest = new TreeMap<>();
    Stream.concat(events, conditions)
        .forEach(
            seen ->
                newest.merge(seen.source() + seen.confirmedAs().isEmpty(), seen, Evidence::newer));
    return newest.values().stream().sorted(Comparator.comparing(Evidence::time)).toList();
  }

  static Evidence newer(Evidence one, Evidence other) {
    return other.time().isAfter(one.time()) ? other : one;
  }

  /** The agent reports what any policy matches, so the line is matched again with the node's. */
  private static Optional<Evidence> inKernelLine(SeenEvent event, CompiledNodeHealthPolicy rules) {
    return rules
        .faultInKernelLine(event.message())
        .map(
            fault ->
                new Evidence(
                    "kernel",
                    event.created(),
                    quoting(fault.name() + " in the kernel's log", event.message()),
                    fault.isDriversOwn() ? Optional.of(fault.name()) : Optional.empty()));
  }

  private static Evidence ofDetector(SeenEvent event) {
    String text = quoting("the Event " + event.reason(), event.message());
    return new Evidence("events", event.lastSeen(), text, Optional.empty());
  }

  private static Evidence ofCondition(Condition condition) {
    String name = "the condition " + condition.type();
    return new Evidence(
        "condition/" + condition.type(),
        condition.since().orElse(Instant.EPOCH),
        quoting(name, condition.message()),
        Optional.of(name));
  }

  private static String quoting(String what, String message) {
    return Text.printable(
        what + (message.isEmpty() ? "" : ": " + Text.cut(message, MAX_QUOTED_BYTES)));
  }
}

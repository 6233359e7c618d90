package dev.podwright.nodes.health;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.client.Event;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Decides whether a new node keeps its start-up taint. It reads no clock and writes nothing.
 *
 * @param missingImages the names of the CuratedImages that the node lacks
 * @param hasCheck whether the node's NodeHealthPolicy has one
 */
record HoldPlanner(
    JsonNode node,
    CompiledNodeWarmup warmup,
    List<String> missingImages,
    boolean hasCheck,
    Instant now) {

  /** What the node's start asks of {@link NodeHealthPlanner}. */
  enum Check {
    NOT_WANTED,
    WANTED,
    /** It was wanted, and the time is up. */
    TIMED_OUT
  }

  Check check() {
    if (!warmup.check() || Hold.of(node).filter(Hold::passedCheck).isPresent()) {
      return Check.NOT_WANTED;
    }
    return hasTimedOut() ? Check.TIMED_OUT : Check.WANTED;
  }

  /** Not the node's age: a controller that was down would release a node unchecked. */
  private Instant since() {
    return Hold.of(node).map(Hold::since).orElse(now.truncatedTo(ChronoUnit.SECONDS));
  }

  private Instant deadline() {
    return since().plus(warmup.timeout());
  }

  private boolean hasTimedOut() {
    return !now.isBefore(deadline());
  }

  /** Adds to the plan for the node's health. */
  NodePlan plan(NodePlan health) {
    boolean passed = health.passedCheck() || Hold.of(node).filter(Hold::passedCheck).isPresent();
    Map<Hold.Cause, String> causes = causes(health, passed);
    List<PlannedEvent> events = new ArrayList<>(health.events());
    if (causes.isEmpty() || (hasTimedOut() && !causes.containsKey(Hold.Cause.FAULT))) {
      events.add(released(health, causes));
      return with(health, Optional.empty(), events);
    }
    var hold =
        new Hold(
            warmup.name(),
            since(),
            passed,
            Collections.max(causes.keySet()),
            Text.cut(String.join(", and for ", causes.values()), Hold.MAX_TEXT_BYTES));
    if (Hold.of(node).filter(before -> before.cause() == hold.cause()).isEmpty()) {
      events.add(
          new PlannedEvent(
              hold.cause() == Hold.Cause.FAULT ? Event.Type.Warning : Event.Type.Normal,
              "Held",
              warmup.id()
                  + " has held the node since "
                  + since()
                  + ". It waits for "
                  + hold.waitingFor()
                  + "."));
    }
    return with(health, Optional.of(hold), events);
  }

  private Map<Hold.Cause, String> causes(NodePlan health, boolean passed) {
    Map<Hold.Cause, String> causes = new EnumMap<>(Hold.Cause.class);
    if (!missingImages.isEmpty()) {
      causes.put(Hold.Cause.IMAGES, "the curated images " + String.join(", ", missingImages));
    }
    NodeState state = health.state();
    if (state.phase() == NodeState.Phase.HeldBack) {
      causes.put(Hold.Cause.FAULT, "room under maxTaintedNodes, since it is faulty");
    } else if (!health.tainted() && state.certain().isPresent()) {
      causes.put(
          hasTimedOut() ? Hold.Cause.FAULT : Hold.Cause.CHECK,
          "its health check, which has failed");
    } else if (warmup.check() && !passed && !health.tainted()) {
      causes.put(
          Hold.Cause.CHECK,
          hasCheck ? "its health check" : "a health check, which no NodeHealthPolicy gives it");
    }
    return causes;
  }

  private PlannedEvent released(NodePlan health, Map<Hold.Cause, String> causes) {
    String lifted =
        "The taint "
            + warmup.startupTaint()
            + " is lifted after "
            + Duration.between(since(), now).toSeconds()
            + " s";
    if (health.tainted()) {
      return PlannedEvent.warning(
          "ReleasedAsUnhealthy", lifted + ", and the node is tainted as unhealthy instead.");
    }
    return causes.isEmpty()
        ? PlannedEvent.normal("Released", lifted + ". The node is ready.")
        : PlannedEvent.warning(
            "ReleasedAtTimeout",
            lifted
                + ", at the timeout of "
                + warmup.id()
                + ". It was still waiting for "
                + String.join(", and for ", causes.values())
                + ".");
  }

  private NodePlan with(NodePlan health, Optional<Hold> hold, List<PlannedEvent> events) {
    return new NodePlan(
        health.state(),
        health.tainted(),
        health.passedCheck(),
        hold,
        hold.isEmpty() ? Optional.of(warmup.startupTaint()) : Optional.empty(),
        events,
        health.actions(),
        Stream.concat(
                health.wakeAt().stream(),
                hold.map(held -> deadline()).filter(now::isBefore).stream())
            .min(Comparator.naturalOrder()));
  }
}

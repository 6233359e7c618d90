package dev.podwright.nodehealth;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.nodehealth.NodeState.Phase;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import dev.podwright.reconcile.Events;
import dev.podwright.reconcile.ManagedObjects;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides one node's next state. */
final class NodeHealthPlanner {
  /** One step, for an Event. */
  record Step(Events.Type type, String reason, String note) {}

  record Plan(NodeState state, boolean tainted, List<Step> steps) {
    boolean changes(JsonNode node) {
      return !state.equals(NodeState.of(node)) || tainted != NodeState.isTainted(node);
    }
  }

  /**
   * What is known beside the node itself.
   *
   * @param suspicion the newest match in a pod's log
   * @param result of the check that the node's state names, once that has ended
   * @param others how many other nodes the policy has in a phase
   */
  record Known(
      List<Evidence> faults,
      Optional<Evidence> suspicion,
      Optional<CheckJob.Result> result,
      Function<Phase, Long> others) {}

  private final JsonNode node;
  private final SavedRules policy;
  private final Known known;
  private final Instant now;
  private final NodeState state;
  private final ObjectNode json;
  private final List<Step> steps = new ArrayList<>();

  private NodeHealthPlanner(JsonNode node, SavedRules policy, Known known, Instant now) {
    this.node = node;
    this.policy = policy;
    this.known = known;
    this.now = now;
    this.state = NodeState.of(node);
    this.json = state.json();
  }

  static Plan plan(JsonNode node, SavedRules policy, Known known, Instant now) {
    return new NodeHealthPlanner(node, policy, known, now).plan();
  }

  /** For a node that no policy has. A taint that Podwright never took on stays. */
  static Plan release(JsonNode node) {
    NodeState state = NodeState.of(node);
    boolean lifts = state.phase() == Phase.Tainted && NodeState.isTainted(node);
    return new Plan(
        new NodeState(Json.object()),
        NodeState.isTainted(node) && !lifts,
        !lifts
            ? List.of()
            : List.of(
                new Step(
                    Events.Type.Warning,
                    "Untainted",
                    "No NodeHealthPolicy has this node any more, so the taint of "
                        + state.since()
                        + " is lifted unchecked. Evidence: "
                        + state.evidence())));
  }

  private Plan plan() {
    Phase before = state.phase();
    followTheTaint();
    known.faults().forEach(this::noteFault);
    known.suspicion().ifPresent(this::noteSuspicion);
    Optional<CompiledNodeHealthPolicy.Check> check = policy.rules().check();
    if (check.isEmpty()) {
      json.remove(List.of("job", "nextCheckAt"));
      if (state.phase() == Phase.Suspect) {
        clear();
      }
    } else if (state.isBeingChecked() && !policyWasEdited()) {
      known.result().ifPresent(result -> conclude(result, check.get()));
    }
    if (state.phase() == Phase.HeldBack) {
      taintIfThereIsRoom(before != Phase.HeldBack);
    }
    if (check.isPresent()
        && (state.phase() == Phase.Tainted || state.phase() == Phase.Suspect)
        && (state.job().isEmpty()
            || policyWasEdited()
            || state.nextCheck().filter(due -> !now.isBefore(due)).isPresent())) {
      startCheck();
    }
    if (!json.isEmpty()) {
      json.put("policy", policy.rules().name());
    }
    return new Plan(state, state.phase() == Phase.Tainted, steps);
  }

  /** Whoever sets or removes the taint by hand has the last word. */
  private void followTheTaint() {
    boolean tainted = NodeState.isTainted(node);
    if (state.phase() == Phase.Tainted && !tainted) {
      tell(
          Events.Type.Normal,
          "Untainted",
          "Someone else removed the taint of " + state.since() + ".");
      clear();
    } else if (state.phase() != Phase.Tainted && tainted) {
      enter(Phase.Tainted, "someone else set the taint");
    }
  }

  private void noteFault(Evidence fault) {
    if (Json.instant(json.path("seen").path(fault.source()))
        .filter(seen -> !fault.time().isAfter(seen))
        .isPresent()) {
      return;
    }
    Edits.objectAt(json, "seen").put(fault.source(), fault.time().toString());
    steps.add(
        new Step(Events.Type.Warning, "FaultSeen", "At " + fault.time() + ", " + fault.text()));
    if (state.phase() == Phase.Healthy || state.phase() == Phase.Suspect) {
      enter(Phase.HeldBack, fault.text());
    } else if (state.isBeingChecked()) {
      json.put("faultDuringCheck", true);
    }
  }

  /**
   * Tenants choose what their pods print, so both the rate and the number of such checks are
   * bounded.
   */
  private void noteSuspicion(Evidence suspicion) {
    if (state.phase() == Phase.Healthy
        && policy.rules().check().isPresent()
        && state.nextCheck().map(suspicion.time()::isAfter).orElse(true)
        && known.others().apply(Phase.Suspect) < Math.max(1, policy.rules().maxTaintedNodes())) {
      enter(Phase.Suspect, suspicion.text());
      tell(
          Events.Type.Normal,
          "Suspected",
          "Since " + state.since() + " the node is checked, but not tainted.");
    }
  }

  private void conclude(CheckJob.Result result, CompiledNodeHealthPolicy.Check check) {
    String subject = "The check " + state.job();
    Instant next = now.plus(check.retryInterval()).truncatedTo(ChronoUnit.SECONDS);
    boolean suspect = state.phase() == Phase.Suspect;
    json.put("nextCheckAt", next.toString());
    switch (result.outcome()) {
      case PASSED -> {
        if (json.has("faultDuringCheck")) {
          tell(
              Events.Type.Warning,
              "CheckFailed",
              subject
                  + " passed, but there was another fault meanwhile. The next is at "
                  + next
                  + ".");
          return;
        }
        tell(Events.Type.Normal, "CheckPassed", subject + " passed.");
        if (!suspect) {
          tell(Events.Type.Normal, "Untainted", "The taint of " + state.since() + " is lifted.");
        }
        clear();
      }
      case FAILED -> {
        tell(Events.Type.Warning, "CheckFailed", subject + " failed: " + result.detail() + ".");
        if (suspect) {
          json.put("phase", Phase.HeldBack.name())
              .put("evidence", "a failed check, after " + state.evidence());
        }
      }
      case NOT_RUN -> {
        tell(
            Events.Type.Warning, "CheckNotRun", subject + " did not run: " + result.detail() + ".");
        if (suspect) {
          clear();
        }
      }
    }
  }

  private void taintIfThereIsRoom(boolean isNews) {
    int cap = policy.rules().maxTaintedNodes();
    if (known.others().apply(Phase.Tainted) < cap) {
      json.put("phase", Phase.Tainted.name()).put("since", second());
      tell(
          Events.Type.Warning,
          "Tainted",
          "Tainted "
              + NodeState.TAINT
              + ":NoSchedule at "
              + second()
              + ", by "
              + policy.rules().id()
              + ".");
    } else if (isNews) {
      tell(
          Events.Type.Warning,
          "TaintHeldBack",
          "Not tainted at "
              + second()
              + ": "
              + policy.rules().id()
              + " has reached its maxTaintedNodes of "
              + cap
              + ".");
    }
  }

  private void startCheck() {
    int attempt = json.path("checks").intValue(0) + 1;
    json.remove(List.of("nextCheckAt", "faultDuringCheck"));
    json.put("checks", attempt)
        .put("revision", policy.revision())
        .put("job", "check-" + ManagedObjects.fingerprint(Meta.uid(node) + now) + "-" + attempt);
    tell(
        Events.Type.Normal,
        "CheckStarted",
        "The Job " + NodeHealthController.NAMESPACE + "/" + state.job() + " tests the node.");
  }

  private boolean policyWasEdited() {
    return !Json.text(json, "revision").equals(policy.revision());
  }

  private void enter(Phase phase, String evidence) {
    json.retain("seen").put("phase", phase.name()).put("since", second()).put("evidence", evidence);
  }

  /** What has been seen is remembered, so that it never counts twice. */
  private void clear() {
    json.retain("seen");
    policy
        .rules()
        .check()
        .ifPresent(
            check ->
                json.put(
                    "nextCheckAt",
                    now.plus(check.retryInterval()).truncatedTo(ChronoUnit.SECONDS).toString()));
  }

  private String second() {
    return now.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private void tell(Events.Type type, String reason, String note) {
    steps.add(new Step(type, reason, note + " Evidence: " + state.evidence()));
  }
}

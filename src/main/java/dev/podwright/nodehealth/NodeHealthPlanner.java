package dev.podwright.nodehealth;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.k8s.Meta;
import dev.podwright.nodehealth.NodeState.Phase;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import dev.podwright.reconcile.ManagedObjects;
import dev.podwright.reconcile.PlannedEvent;
import dev.podwright.reconcile.PodStatuses;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * Decides one node's next state, its taint and its check Jobs. It reads no clock and writes
 * nothing.
 */
final class NodeHealthPlanner {
  /**
   * What the cluster shows.
   *
   * @param suspicion the newest match in a pod's log
   * @param others how many other nodes the policy has in a phase
   */
  record Observed(
      JsonNode node,
      HealthPolicy policy,
      List<Evidence> faults,
      Optional<Evidence> suspicion,
      CheckJobs checks,
      Function<Phase, Long> others,
      Instant now) {}

  /**
   * The node's check Jobs.
   *
   * @param current the Job that the node's state names as running, if it exists
   * @param result of that Job, once it has ended
   */
  record CheckJobs(
      Optional<JsonNode> current,
      Optional<CheckJob.Result> result,
      List<JsonNode> jobs,
      List<JsonNode> pods) {
    static final CheckJobs NONE =
        new CheckJobs(Optional.empty(), Optional.empty(), List.of(), List.of());
  }

  private final Observed observed;
  private final HealthPolicy policy;
  private final Instant now;
  private final List<PlannedEvent> events = new ArrayList<>();
  private NodeState state;

  private NodeHealthPlanner(Observed observed) {
    this.observed = observed;
    this.policy = observed.policy();
    this.now = observed.now();
    this.state = NodeState.of(observed.node());
  }

  static NodePlan plan(Observed observed) {
    var planner = new NodeHealthPlanner(observed);
    planner.advance();
    return planner.toPlan();
  }

  /** For a node that no policy covers. A taint that Podwright's state does not record stays. */
  static NodePlan release(JsonNode node, List<JsonNode> jobs) {
    NodeState state = NodeState.of(node);
    boolean untaint = state.phase() == Phase.Tainted && Nodes.isTainted(node);
    var event =
        PlannedEvent.warning(
            "Untainted",
            "No NodeHealthPolicy has this node any more, so the taint of "
                + state.sinceText()
                + " is lifted unchecked. Evidence: "
                + state.evidence());
    return new NodePlan(
        NodeState.NONE,
        Nodes.isTainted(node) && !untaint,
        untaint ? List.of(event) : List.of(),
        deleteAllBut("", jobs),
        Optional.empty());
  }

  private static List<NodePlan.Action> deleteAllBut(String kept, List<JsonNode> jobs) {
    return jobs.stream()
        .filter(job -> !Meta.name(job).equals(kept) && !Meta.isBeingDeleted(job))
        .<NodePlan.Action>map(NodePlan.DeleteCheck::new)
        .toList();
  }

  private NodePlan toPlan() {
    CheckJobs checks = observed.checks();
    String job = state.check().job();
    List<NodePlan.Action> actions = new ArrayList<>();
    if (state.check().isRunning()
        && checks.current().map(Meta::name).filter(job::equals).isEmpty()) {
      actions.add(new NodePlan.CreateCheck(job, policy));
    } else if (state.check().isRunning()) {
      checks.pods().stream()
          .filter(pod -> Meta.label(pod, CheckJob.LABEL).equals(job))
          .flatMap(pod -> PodStatuses.whyItWaits(pod).stream())
          .map(
              why ->
                  PlannedEvent.warning(
                      "CheckWaiting", "The check " + job + " has not started. " + why))
          .forEach(event -> actions.add(new NodePlan.WarnOfWaitingCheck(event)));
    }
    actions.addAll(deleteAllBut(job, checks.jobs()));
    boolean tainted = state.phase() == Phase.Tainted;
    return new NodePlan(
        state, tainted, events, actions, tainted ? state.check().nextAt() : Optional.empty());
  }

  private void advance() {
    Phase before = state.phase();
    adoptManualChange();
    observed.faults().forEach(this::noteFault);
    observed.suspicion().ifPresent(this::noteSuspicion);
    Optional<CompiledNodeHealthPolicy.Check> check = policy.rules().check();
    if (check.isEmpty()) {
      state = state.with(state.check().cancelled());
      if (state.phase() == Phase.Suspect) {
        becomeHealthy();
      }
    } else if (state.check().isRunning() && !policyWasEdited()) {
      observed.checks().result().ifPresent(result -> concludeCheck(result, check.get()));
    }
    if (state.phase() == Phase.HeldBack) {
      taintIfBelowLimit(before != Phase.HeldBack);
    }
    if (check.isPresent()
        && (state.phase() == Phase.Tainted || state.phase() == Phase.Suspect)
        && checkIsDue()) {
      startCheck();
    }
    if (!state.equals(NodeState.NONE)) {
      state = state.withPolicy(policy.rules().name());
    }
  }

  /** When someone sets or removes the taint by hand, the state follows. */
  private void adoptManualChange() {
    boolean tainted = Nodes.isTainted(observed.node());
    if (state.phase() == Phase.Tainted && !tainted) {
      normal("Untainted", "Someone else removed the taint of " + state.sinceText() + ".");
      becomeHealthy();
    } else if (state.phase() != Phase.Tainted && tainted) {
      enter(Phase.Tainted, "someone else set the taint");
    }
  }

  private void noteFault(Evidence fault) {
    Instant counted = state.seen().get(fault.source());
    if (counted != null && !fault.time().isAfter(counted)) {
      return;
    }
    state = state.withSeen(fault);
    events.add(PlannedEvent.warning("FaultSeen", "At " + fault.time() + ", " + fault.text()));
    if (state.phase() == Phase.Healthy || state.phase() == Phase.Suspect) {
      enter(Phase.HeldBack, fault.text());
    } else if (state.check().isRunning()) {
      state = state.with(state.check().withFaultMeanwhile());
    }
  }

  /**
   * Tenants choose what their pods print, so both the rate and the number of such checks are
   * bounded.
   */
  private void noteSuspicion(Evidence suspicion) {
    if (state.phase() == Phase.Healthy
        && policy.rules().check().isPresent()
        && state.check().nextAt().map(suspicion.time()::isAfter).orElse(true)
        && observed.others().apply(Phase.Suspect) < Math.max(1, policy.rules().maxTaintedNodes())) {
      enter(Phase.Suspect, suspicion.text());
      normal("Suspected", "Since " + state.sinceText() + " the node is checked, but not tainted.");
    }
  }

  private void concludeCheck(CheckJob.Result result, CompiledNodeHealthPolicy.Check check) {
    String subject = "The check " + state.check().job();
    Instant next = retryTime(check);
    boolean suspect = state.phase() == Phase.Suspect;
    state = state.with(state.check().withNextAt(next));
    switch (result.outcome()) {
      case PASSED -> {
        if (state.check().faultMeanwhile()) {
          warning(
              "CheckFailed",
              subject
                  + " passed, but there was another fault meanwhile. The next is at "
                  + next
                  + ".");
          return;
        }
        normal("CheckPassed", subject + " passed.");
        if (!suspect) {
          normal("Untainted", "The taint of " + state.sinceText() + " is lifted.");
        }
        becomeHealthy();
      }
      case FAILED -> {
        warning("CheckFailed", subject + " failed: " + result.detail() + ".");
        if (suspect) {
          state =
              state
                  .entering(
                      Phase.HeldBack, state.since(), "a failed check, after " + state.evidence())
                  .with(state.check());
        }
      }
      case NOT_RUN -> {
        warning("CheckNotRun", subject + " did not run: " + result.detail() + ".");
        if (suspect) {
          becomeHealthy();
        }
      }
    }
  }

  private void taintIfBelowLimit(boolean newlyFaulty) {
    int limit = policy.rules().maxTaintedNodes();
    if (observed.others().apply(Phase.Tainted) < limit) {
      state =
          state
              .entering(Phase.Tainted, Optional.of(thisSecond()), state.evidence())
              .with(state.check());
      warning(
          "Tainted",
          "Tainted "
              + Nodes.TAINT
              + ":NoSchedule at "
              + thisSecond()
              + ", by "
              + policy.rules().id()
              + ".");
    } else if (newlyFaulty) {
      warning(
          "TaintHeldBack",
          "Not tainted at "
              + thisSecond()
              + ": "
              + policy.rules().id()
              + " has reached its maxTaintedNodes of "
              + limit
              + ".");
    }
  }

  private boolean checkIsDue() {
    return state.check().job().isEmpty()
        || policyWasEdited()
        || state.check().nextAt().filter(due -> !now.isBefore(due)).isPresent();
  }

  private void startCheck() {
    int attempt = state.check().attempts() + 1;
    String job =
        "check-" + ManagedObjects.fingerprint(Meta.uid(observed.node()) + now) + "-" + attempt;
    state =
        state.with(
            new NodeState.CheckState(attempt, job, policy.revision(), Optional.empty(), false));
    normal(
        "CheckStarted", "The Job " + NodeHealthPolicy.NAMESPACE + "/" + job + " tests the node.");
  }

  private boolean policyWasEdited() {
    return !state.check().revision().equals(policy.revision());
  }

  private void enter(Phase phase, String evidence) {
    state = state.entering(phase, Optional.of(thisSecond()), evidence);
  }

  private void becomeHealthy() {
    state = state.entering(Phase.Healthy, Optional.empty(), "");
    policy
        .rules()
        .check()
        .ifPresent(check -> state = state.with(state.check().withNextAt(retryTime(check))));
  }

  private Instant retryTime(CompiledNodeHealthPolicy.Check check) {
    return now.plus(check.retryInterval()).truncatedTo(ChronoUnit.SECONDS);
  }

  private Instant thisSecond() {
    return now.truncatedTo(ChronoUnit.SECONDS);
  }

  private void normal(String reason, String note) {
    events.add(PlannedEvent.normal(reason, note + " Evidence: " + state.evidence()));
  }

  private void warning(String reason, String note) {
    events.add(PlannedEvent.warning(reason, note + " Evidence: " + state.evidence()));
  }
}

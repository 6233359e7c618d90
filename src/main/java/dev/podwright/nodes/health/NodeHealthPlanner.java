package dev.podwright.nodes.health;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.reconcile.ManagedObjects;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.PodStatuses;
import dev.podwright.nodes.health.NodeState.Phase;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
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
   * @param startupCheck what the node's start asks for
   * @param others how many other nodes the policy has in a phase
   */
  record Observed(
      Nodes nodes,
      JsonNode node,
      HealthPolicy policy,
      List<Evidence> faults,
      Optional<Evidence> suspicion,
      CheckJobs checks,
      HoldPlanner.Check startupCheck,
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

  /**
   * A pass counts once the node has been quiet for this long. The agent thins out its reports, and
   * a check may be over between two faults.
   */
  private static final Duration QUIET = Duration.ofSeconds(30);

  private final Observed observed;
  private final HealthPolicy policy;
  private final Instant now;
  private final List<PlannedEvent> events = new ArrayList<>();
  private final List<Instant> wakeTimes = new ArrayList<>();
  private NodeState state;
  private boolean passedCheck;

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
  static NodePlan release(Nodes nodes, JsonNode node, List<JsonNode> jobs) {
    NodeState state = NodeState.of(node);
    boolean untaint = state.phase() == Phase.Tainted && nodes.isTainted(node);
    var event =
        PlannedEvent.warning(
            "Untainted",
            "No NodeHealthPolicy has this node any more, so the taint of "
                + state.sinceText()
                + " is lifted unchecked. Evidence: "
                + state.evidence());
    return NodePlan.ofHealth(
        NodeState.NONE,
        nodes.isTainted(node) && !untaint,
        false,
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
    if (tainted) {
      clearNode().ifPresent(actions::add);
    }
    if (isChecked()) {
      state.check().nextAt().ifPresent(wakeTimes::add);
    }
    return NodePlan.ofHealth(
        state,
        tainted,
        passedCheck,
        events,
        actions,
        wakeTimes.stream().min(Comparator.naturalOrder()));
  }

  /** The delay runs from when the node was both tainted and certainly faulty. */
  private Optional<NodePlan.ClearNode> clearNode() {
    if (policy.rules().evict().isEmpty() || state.certain().isEmpty()) {
      return Optional.empty();
    }
    NodeState.CertainFault fault = state.certain().get();
    Instant due =
        Collections.max(List.of(fault.since(), state.since().orElse(fault.since())))
            .plus(policy.rules().evict().get().after());
    if (now.isBefore(due)) {
      wakeTimes.add(due);
    }
    return Optional.of(new NodePlan.ClearNode(fault, policy, due, !now.isBefore(due)));
  }

  private boolean isChecked() {
    return policy.rules().check().isPresent()
        && state.phase() != Phase.Healthy
        && state.phase() != Phase.HeldBack
        && !state.history().quarantined();
  }

  private void advance() {
    Phase before = state.phase();
    adoptManualChange();
    Map<String, Instant> counted = state.seen();
    observed
        .faults()
        .forEach(fault -> noteFault(fault, counted.getOrDefault(fault.source(), Instant.MIN)));
    if (state.phase() == Phase.Healthy
        && observed.startupCheck() == HoldPlanner.Check.WANTED
        && policy.rules().check().isPresent()) {
      enter(Phase.Starting, "the node is new");
      state = state.with(NodeState.CheckState.NONE);
    }
    observed.suspicion().ifPresent(this::noteSuspicion);
    Optional<CompiledNodeHealthPolicy.Check> check = policy.rules().check();
    if (check.isEmpty()) {
      state = state.with(state.check().cancelled());
      if (state.phase() == Phase.Suspect || state.phase() == Phase.Starting) {
        becomeHealthy();
      }
    } else if (state.check().isRunning() && !policyWasEdited()) {
      observed.checks().result().ifPresent(result -> concludeCheck(result, check.get()));
    }
    if (state.phase() == Phase.Starting && observed.startupCheck() != HoldPlanner.Check.WANTED) {
      endStart();
    }
    if (state.phase() == Phase.HeldBack) {
      taintIfBelowLimit(before != Phase.HeldBack);
    }
    if (policy.rules().quarantine().isEmpty()) {
      state = state.with(state.history().withQuarantine(false));
    }
    if (isChecked() && checkIsDue()) {
      startCheck();
    }
    if (!state.equals(NodeState.NONE)) {
      state = state.withPolicy(policy.rules().name());
    }
  }

  /** When someone sets or removes the taint by hand, the state follows. */
  private void adoptManualChange() {
    boolean tainted = observed.nodes().isTainted(observed.node());
    if (state.phase() == Phase.Tainted && !tainted) {
      normal("Untainted", "Someone else removed the taint of " + state.sinceText() + ".");
      if (state.history().quarantined()) {
        state = state.with(NodeState.History.NONE);
      }
      becomeHealthy();
    } else if (state.phase() != Phase.Tainted && tainted) {
      enter(Phase.Tainted, "someone else set the taint");
      state = state.with(NodeState.CheckState.NONE);
    }
  }

  private void endStart() {
    if (observed.startupCheck() == HoldPlanner.Check.TIMED_OUT && state.certain().isPresent()) {
      enter(Phase.HeldBack, "a failed check of the new node");
    } else {
      becomeHealthy();
    }
  }

  /** Times have whole seconds, so a certain fault counts even in the second of a counted one. */
  private void noteFault(Evidence fault, Instant counted) {
    if (fault.time().isAfter(counted)) {
      state = state.withSeen(fault);
      events.add(PlannedEvent.warning("FaultSeen", "At " + fault.time() + ", " + fault.text()));
      if (state.phase() != Phase.HeldBack && state.phase() != Phase.Tainted) {
        enter(Phase.HeldBack, fault.text());
      }
      if (state.check().isRunning()) {
        state = state.with(state.check().withFaultMeanwhile());
      }
    } else if (fault.time().isBefore(counted)
        || state.since().filter(since -> !fault.time().isBefore(since.minusSeconds(1))).isEmpty()) {
      return;
    }
    if (!fault.certainFault().isEmpty()) {
      noteCertain(fault.certainFault());
    }
  }

  private void noteCertain(String fault) {
    state = state.with(new NodeState.CertainFault(fault, thisSecond()));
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
      state = state.with(NodeState.CheckState.NONE);
      normal("Suspected", "Since " + state.sinceText() + " the node is checked, but not tainted.");
    }
  }

  private void concludeCheck(CheckJob.Result result, CompiledNodeHealthPolicy.Check check) {
    if (result.outcome() == CheckJob.Outcome.PASSED
        && !state.check().faultMeanwhile()
        && !isQuiet()) {
      return;
    }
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
        passedCheck = true;
        if (state.phase() == Phase.Tainted) {
          normal("Untainted", "The taint of " + state.sinceText() + " is lifted.");
        }
        becomeHealthy();
      }
      case FAILED -> {
        warning("CheckFailed", subject + " failed: " + result.detail() + ".");
        noteCertain("a failed health check");
        if (suspect) {
          state =
              state.entering(
                  Phase.HeldBack, state.since(), "a failed check, after " + state.evidence());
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

  /** Asks to be woken when it will be. A condition's time may be from a clock that is far ahead. */
  private boolean isQuiet() {
    Optional<Instant> until =
        state.seen().values().stream()
            .filter(time -> time.isBefore(now.plus(Evidence.CLOCK_SKEW)))
            .max(Comparator.naturalOrder())
            .map(time -> time.plus(QUIET))
            .filter(now::isBefore);
    until.ifPresent(wakeTimes::add);
    return until.isEmpty();
  }

  private void quarantineIfTaintedTooOften(CompiledNodeHealthPolicy.Quarantine quarantine) {
    long taints = state.history().taintsSince(now.minus(quarantine.within()));
    if (taints >= quarantine.taints()) {
      state = state.with(state.history().withQuarantine(true)).with(state.check().cancelled());
      warning(
          "Quarantined",
          "At "
              + thisSecond()
              + " the node has been tainted "
              + Text.count(taints, "time", "times")
              + " within the policy's quarantine.within, so no check returns it. When it is repaired, remove the taint "
              + observed.nodes().taint()
              + ".");
    }
  }

  private void taintIfBelowLimit(boolean newlyFaulty) {
    int limit = policy.rules().maxTaintedNodes();
    if (observed.others().apply(Phase.Tainted) < limit) {
      state =
          state
              .entering(Phase.Tainted, Optional.of(thisSecond()), state.evidence())
              .with(state.history().withTaint(thisSecond()));
      warning(
          "Tainted",
          "Tainted "
              + observed.nodes().taint()
              + ":NoSchedule at "
              + thisSecond()
              + ", by "
              + policy.rules().id()
              + ".");
      policy.rules().quarantine().ifPresent(this::quarantineIfTaintedTooOften);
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
    return policyWasEdited()
        || state
            .check()
            .nextAt()
            .map(due -> !now.isBefore(due))
            .orElse(state.check().job().isEmpty());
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
    return !List.of("", policy.revision()).contains(state.check().revision());
  }

  private void enter(Phase phase, String evidence) {
    state = state.entering(phase, Optional.of(thisSecond()), evidence);
  }

  private void becomeHealthy() {
    state =
        state
            .entering(Phase.Healthy, Optional.empty(), "")
            .with(
                policy
                    .rules()
                    .check()
                    .map(
                        check ->
                            new NodeState.CheckState(
                                0, "", policy.revision(), Optional.of(retryTime(check)), false))
                    .orElse(NodeState.CheckState.NONE));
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

package dev.podwright.nodes.warmup;

import dev.podwright.api.NodeWarmupStatus;
import dev.podwright.api.NodeWarmupStatus.HeldNode;
import dev.podwright.api.PolicyStatus.Condition;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.StatusWriter;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.nodes.health.HeldNodes;
import dev.podwright.nodes.health.NodeHealthController;
import dev.podwright.nodes.health.StartupHold;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.review.store.PolicyObject;
import dev.podwright.review.store.PolicyStore;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;

/**
 * Writes the status of NodeWarmups. It runs even where the installation does none of their work, in
 * order to say so.
 */
public final class WarmupStatuses implements Controller {
  private static final Resource RESOURCE = CompiledNodeWarmup.TYPE.resource();
  private static final Duration BATCH_DELAY = Duration.ofMillis(500);
  private static final int MAX_LISTED = 50;

  private final ControllerContext context;
  private final PolicyStore policies;
  private final List<String> startupTaints;
  private final Optional<HeldNodes> heldNodes;
  private final Optional<WaitingJobsController> waitingJobs;
  private final WorkQueue<String> queue;

  /**
   * It may start before the two controllers whose work it reports. Until one of them has started,
   * its part of a status stays as it is stored.
   */
  public WarmupStatuses(
      ControllerContext context,
      PolicyStore policies,
      List<String> startupTaints,
      Optional<NodeHealthController> nodes,
      Optional<WaitingJobsController> waitingJobs) {
    this.context = context;
    this.policies = policies;
    this.startupTaints = nodes.isPresent() ? startupTaints : List.of();
    this.heldNodes = nodes.map(NodeHealthController::heldNodes);
    this.waitingJobs = waitingJobs;
    this.queue =
        new WorkQueue<>(
            context.scheduler(),
            "warmup-statuses",
            name -> policies.get(CompiledNodeWarmup.TYPE, name).ifPresent(this::write));
    policies.onChange(CompiledNodeWarmup.TYPE, queue::add);
    heldNodes.ifPresent(held -> held.onChange(this::writeAllSoon));
    waitingJobs.ifPresent(controller -> controller.onStatusChange(this::writeAllSoon));
    exportImages("pulling", NodeWarmupStatus.Prepulls::pulling);
    exportImages("left_out", NodeWarmupStatus.Prepulls::leftOut);
  }

  private void exportImages(String state, ToIntFunction<NodeWarmupStatus.Prepulls> count) {
    Gauge.builder(
            "podwright.waiting.images",
            () -> prepulls().orElse(Map.of()).values().stream().mapToInt(count).sum())
        .description("Images of waiting jobs. Only the leader counts them")
        .tag("state", state)
        .register(context.metrics());
  }

  @Override
  public boolean isSynced() {
    return policies.isSynced();
  }

  @Override
  public void start() {
    queue.start();
  }

  /** By NodeWarmup. Empty while that is not known. */
  private Optional<Map<String, NodeWarmupStatus.Prepulls>> prepulls() {
    return waitingJobs.map(WaitingJobsController::statuses).orElse(Optional.of(Map.of()));
  }

  /**
   * The nodes that a NodeWarmup holds, the one held longest first. Empty while that is not known.
   */
  private Optional<List<HeldNode>> heldBy(String warmup) {
    return heldNodes
        .map(HeldNodes::all)
        .orElse(Optional.of(Map.of()))
        .map(
            byNode ->
                byNode.entrySet().stream()
                    .filter(hold -> hold.getValue().warmup().equals(warmup))
                    .map(hold -> entry(hold.getKey(), hold.getValue()))
                    .sorted(Comparator.comparing(HeldNode::since).thenComparing(HeldNode::name))
                    .toList());
  }

  private static HeldNode entry(String node, StartupHold hold) {
    return new HeldNode(node, hold.since().toString(), hold.waitingFor());
  }

  private void writeAllSoon() {
    policies
        .stored(CompiledNodeWarmup.TYPE)
        .forEach(warmup -> queue.addAfter(warmup.name(), BATCH_DELAY));
  }

  private void write(PolicyObject warmup) {
    StatusWriter writer = context.statuses();
    writer.update(RESOURCE, warmup.ref(), NodeWarmupStatus.class, stored -> status(warmup, stored));
  }

  private NodeWarmupStatus status(PolicyObject warmup, NodeWarmupStatus stored) {
    Condition ready =
        whatIsAmiss(warmup)
            .map(cause -> Condition.of("Ready", false, cause.reason(), cause.message()))
            .orElse(Condition.of("Ready", true, "InForce", "The NodeWarmup is in force."));
    Optional<List<HeldNode>> held = heldBy(warmup.name());
    List<HeldNode> listed = held.orElse(List.of()).stream().limit(MAX_LISTED).toList();
    Optional<Map<String, NodeWarmupStatus.Prepulls>> prepulls = prepulls();
    return new NodeWarmupStatus(
        warmup.generation(),
        List.of(ready.replacing(stored.conditions(), context.now())),
        held.map(List::size).orElse(stored.held()),
        held.isEmpty() ? stored.heldNodes() : listed.isEmpty() ? null : listed,
        prepulls.isEmpty() ? stored.waitingJobs() : prepulls.get().get(warmup.name()));
  }

  private Optional<Cause> whatIsAmiss(PolicyObject object) {
    CompiledNodeWarmup warmup = object.ifValid(CompiledNodeWarmup.class).orElse(null);
    if (warmup == null) {
      return Optional.of(new Cause("Unusable", Statuses.unusable(object.problems())));
    }
    if (!warmup.startupTaint().isEmpty() && !startupTaints.contains(warmup.startupTaint())) {
      return Optional.of(
          new Cause(
              "TaintNotAllowed",
              "Podwright may not remove the taint "
                  + warmup.startupTaint()
                  + ", so new nodes keep it. Add it to the chart's value nodeWarmup.startupTaints."));
    }
    return warmup.waitingJobs().isPresent() && waitingJobs.isEmpty()
        ? Optional.of(
            new Cause(
                "WaitingJobsOff",
                "spec.waitingJobs has no effect, since Podwright may not watch workloads. Set the chart's value nodeWarmup.waitingJobs=true."))
        : Optional.empty();
  }
}

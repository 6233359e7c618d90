package dev.podwright.nodes.warmup;

import dev.podwright.api.NodeWarmupStatus;
import dev.podwright.api.PolicyStatus;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.nodes.health.NodeHealthController;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.store.PolicyStore;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import tools.jackson.databind.JsonNode;

/**
 * Writes the status of NodeWarmups. It runs even where the installation does none of their work, in
 * order to say so.
 */
public final class WarmupStatuses implements Controller {
  private static final Resource RESOURCE = CompiledNodeWarmup.TYPE.resource();
  private static final Duration BATCH_DELAY = Duration.ofMillis(500);
  private static final int MAX_LISTED = 50;

  private final Cluster cluster;
  private final PolicyStore policies;
  private final List<String> startupTaints;
  private final Optional<NodeHealthController> nodes;
  private final Optional<WaitingJobsController> waitingJobs;
  private final PolicyCompiler compiler =
      new PolicyCompiler(List.of(CompiledNodeWarmup.TYPE), ScriptSyntax.UNCHECKED);
  private final WorkQueue<String> queue;

  /** Start it after the two controllers whose work it reports. */
  public WarmupStatuses(
      ControllerContext context,
      PolicyStore policies,
      List<String> startupTaints,
      Optional<NodeHealthController> nodes,
      Optional<WaitingJobsController> waitingJobs) {
    Cluster cluster = context.api().cluster();
    MeterRegistry metrics = context.metrics();
    this.cluster = cluster;
    this.policies = policies;
    this.startupTaints = nodes.isPresent() ? startupTaints : List.of();
    this.nodes = nodes;
    this.waitingJobs = waitingJobs;
    this.queue = new WorkQueue<>(context.scheduler(), "warmup-statuses", this::write);
    policies.onChange(CompiledNodeWarmup.TYPE, queue::add);
    nodes.ifPresent(controller -> controller.onHoldsChange(this::writeAllSoon));
    waitingJobs.ifPresent(controller -> controller.onStatusChange(this::writeAllSoon));
    Map.<String, ToIntFunction<NodeWarmupStatus.Prepulls>>of(
            "pulling",
            NodeWarmupStatus.Prepulls::pulling,
            "left_out",
            NodeWarmupStatus.Prepulls::leftOut)
        .forEach(
            (state, count) ->
                Gauge.builder(
                        "podwright.waiting.images",
                        () -> prepulls().orElse(Map.of()).values().stream().mapToInt(count).sum())
                    .description("Images of waiting jobs. Only the leader counts them")
                    .tag("state", state)
                    .register(metrics));
  }

  @Override
  public boolean isSynced() {
    return policies.isSynced();
  }

  @Override
  public void start() {
    queue.start();
  }

  private Optional<Map<String, NodeWarmupStatus.Prepulls>> prepulls() {
    return waitingJobs.map(WaitingJobsController::statuses).orElse(Optional.of(Map.of()));
  }

  private void writeAllSoon() {
    policies
        .stored(CompiledNodeWarmup.TYPE)
        .forEach(stored -> queue.addAfter(Meta.name(stored.json()), BATCH_DELAY));
  }

  private void write(String name) {
    Cluster.await(cluster.get(Cluster.path(RESOURCE, "", name)))
        .ifPresent(object -> Statuses.write(cluster, RESOURCE, object, statusOf(object)));
  }

  private NodeWarmupStatus statusOf(JsonNode object) {
    String name = Meta.name(object);
    NodeWarmupStatus current = Statuses.read(object, NodeWarmupStatus.class);
    Optional<Cause> amiss = whatIsAmiss(compiler.compileSaved(object));
    List<NodeWarmupStatus.HeldNode> held =
        nodes.map(NodeHealthController::holds).orElse(Map.of()).entrySet().stream()
            .filter(hold -> hold.getValue().warmup().equals(name))
            .map(
                hold ->
                    new NodeWarmupStatus.HeldNode(
                        hold.getKey(),
                        hold.getValue().since().toString(),
                        hold.getValue().waitingFor()))
            .sorted(
                Comparator.comparing(NodeWarmupStatus.HeldNode::since)
                    .thenComparing(NodeWarmupStatus.HeldNode::name))
            .toList();
    return new NodeWarmupStatus(
        Meta.generation(object),
        List.of(
            PolicyStatus.Condition.of(
                current.conditions(),
                "Ready",
                amiss.isEmpty(),
                amiss.map(Cause::reason).orElse("InForce"),
                amiss.map(Cause::message).orElse("The NodeWarmup is in force."),
                Instant.now())),
        held.size(),
        held.isEmpty() ? null : held.stream().limit(MAX_LISTED).toList(),
        prepulls().isPresent() ? prepulls().orElseThrow().get(name) : current.waitingJobs());
  }

  private Optional<Cause> whatIsAmiss(PolicyCompiler.Result compiled) {
    if (!(compiled.policy().orElse(null) instanceof CompiledNodeWarmup warmup)) {
      return Optional.of(new Cause("Unusable", Statuses.unusable(compiled.problems())));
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

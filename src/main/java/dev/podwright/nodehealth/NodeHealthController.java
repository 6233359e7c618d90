package dev.podwright.nodehealth;

import dev.podwright.api.Api;
import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.Watch;
import dev.podwright.nodehealth.NodeState.Phase;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.reconcile.Controller;
import dev.podwright.reconcile.Events;
import dev.podwright.reconcile.Statuses;
import dev.podwright.reconcile.WorkQueue;
import dev.podwright.review.Catalog;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Carries out the planner's decisions. A key is a node's name. A node that shows nothing costs no
 * request.
 */
public final class NodeHealthController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(NodeHealthController.class);

  static final String NAMESPACE = NodeHealthPolicy.NAMESPACE;
  static final Resource POLICIES = CompiledNodeHealthPolicy.TYPE.resource();
  static final Resource NODES = new Resource("v1", "Node", "nodes");

  /** Keys that no node can have. */
  private static final String SPECS = "(policies)";

  private static final String STATUSES = "(statuses)";

  private final Cluster cluster;
  private final Events events;
  private final MeterRegistry metrics;
  private final PolicyCompiler compiler = Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED);
  private final Ledger ledger = new Ledger();
  private final WorkQueue queue;
  private final FailedPods failedPods;
  private final Watch policies;
  private final Watch nodes;
  private final Watch reports;
  private final Watch detected;
  private final CheckRunner checks;

  /** In order of name. */
  private volatile List<SavedRules> usable = List.of();

  private Set<String> unusable = Set.of();

  /**
   * Starts its watches.
   *
   * @param detectorNamespace where node-problem-detector writes its Events
   * @param threads gives a new thread of this name
   */
  public NodeHealthController(
      Cluster cluster,
      String detectorNamespace,
      Events events,
      MeterRegistry metrics,
      Function<String, ScheduledExecutorService> threads) {
    this.cluster = cluster;
    this.events = events;
    this.metrics = metrics;

    this.policies = new Watch(cluster, POLICIES, policy -> SPECS).keeping(Watch::specOnly);
    this.nodes = new Watch(cluster, NODES, Meta::name).keeping(NodeState::trim);
    this.reports =
        new Watch(cluster, Resource.CORE_EVENTS, Events::subject)
            .in(NAMESPACE)
            .where("reason=" + NodeHealthPolicy.KERNEL_FAULT);
    this.detected =
        new Watch(cluster, Resource.CORE_EVENTS, Events::subject)
            .in(detectorNamespace)
            .where(
                "involvedObject.kind=Node,type=Warning,reportingComponent!="
                    + Api.GROUP
                    + "/controller");
    this.checks = new CheckRunner(cluster, events);
    this.queue = new WorkQueue(threads.apply("node-health"), this::reconcile);
    this.failedPods =
        new FailedPods(
            cluster,
            events,
            name -> nodes.get("", name).flatMap(this::policyOf),
            queue::add,
            threads.apply("pod-logs"));
    watches().forEach(watch -> watch.start(queue::add));
    for (Phase phase : EnumSet.complementOf(EnumSet.of(Phase.Healthy))) {
      Gauge.builder("podwright.unhealthy.nodes", () -> ledger.count(phase))
          .description("Nodes that are not healthy. Only the leader counts them")
          .tag("phase", phase.name())
          .register(metrics);
    }
  }

  private Stream<Watch> watches() {
    return Stream.concat(Stream.of(policies, nodes, reports, detected), checks.watches());
  }

  @Override
  public boolean isSynced() {
    return watches().allMatch(Watch::isSynced);
  }

  @Override
  public void start() {
    nodes.all().forEach(node -> ledger.put(Meta.name(node), NodeState.of(node)));
    // Before any node is looked at: without its policy, a node would be released.
    loadPolicies();
    queue.start();
  }

  private void reconcile(String key) {
    switch (key) {
      case "" -> {}
      case SPECS -> loadPolicies();
      case STATUSES -> policies.all().forEach(policy -> writeStatus(Meta.name(policy)));
      default -> reconcileNode(key);
    }
  }

  private void writeStatus(String policy) {
    Cluster.await(cluster.get(Cluster.path(POLICIES, "", policy)))
        .ifPresent(
            fresh ->
                Statuses.write(
                    cluster,
                    POLICIES,
                    fresh,
                    ledger.status(fresh, compiler.compileSaved(fresh).problems(), Instant.now())));
  }

  private void loadPolicies() {
    List<SavedRules> compiled = new ArrayList<>();
    Set<String> broken = new HashSet<>();
    for (JsonNode object : policies.withKey(SPECS)) {
      if (compiler.compileSaved(object).policy().orElse(null)
          instanceof CompiledNodeHealthPolicy rules) {
        compiled.add(new SavedRules(object, rules));
      } else {
        broken.add(Meta.name(object));
      }
    }
    usable = compiled;
    unusable = broken;
    if (compiled.stream().anyMatch(policy -> policy.rules().spec().podLogs() != null)) {
      failedPods.start();
    }
    queue.add(STATUSES);
    nodes.all().forEach(node -> queue.add(Meta.name(node)));
  }

  private Optional<SavedRules> policyOf(JsonNode node) {
    Map<String, String> labels = Json.stringMap(node.at("/metadata/labels"));
    return usable.stream().filter(policy -> policy.rules().covers(labels)).findFirst();
  }

  private void reconcileNode(String name) {
    if (!ledger.has(name)
        && !checks.hasJobs(name)
        && nodes
            .get("", name)
            .filter(
                seen ->
                    NodeState.of(seen).phase() != Phase.Healthy
                        || plan(seen, Optional.empty()).changes(seen))
            .isEmpty()) {
      return;
    }
    // Read afresh: the watch may not show the last write yet.
    JsonNode node = Cluster.await(cluster.get(Cluster.path(NODES, "", name))).orElse(null);
    NodeState state = node == null ? new NodeState(Json.object()) : NodeState.of(node);
    record(name, state);
    if (unusable.contains(state.policy())) {
      return;
    }
    if (node != null) {
      Optional<JsonNode> job = state.isBeingChecked() ? checks.job(state.job()) : Optional.empty();
      NodeHealthPlanner.Plan plan = plan(node, job.flatMap(checks::result));
      write(node, plan);
      state = plan.state();
      if (state.isBeingChecked() && job.map(Meta::name).filter(state.job()::equals).isPresent()) {
        checks.tellWhyItWaits(node, state.job());
      } else if (state.isBeingChecked()) {
        checks.create(node, state.job(), policyOf(node).orElseThrow());
      } else if (state.phase() == Phase.Tainted) {
        state
            .nextCheck()
            .ifPresent(
                due -> queue.addAfter(name, Duration.between(Instant.now(), due).plusMillis(10)));
      }
    }
    checks.removeAllBut(name, state.job());
  }

  private NodeHealthPlanner.Plan plan(JsonNode node, Optional<CheckJob.Result> result) {
    String name = Meta.name(node);
    Instant now = Instant.now();
    return policyOf(node)
        .map(
            policy ->
                NodeHealthPlanner.plan(
                    node,
                    policy,
                    new NodeHealthPlanner.Known(
                        Evidence.faults(
                            policy, node, reports.withKey(name), detected.withKey(name), now),
                        failedPods
                            .suspicion(name)
                            .filter(
                                seen ->
                                    policy.rules().spec().podLogs() != null
                                        && !seen.time().isBefore(policy.created())),
                        result,
                        phase ->
                            ledger
                                .nodes(policy.rules().name(), phase)
                                .filter(other -> !other.equals(name))
                                .count()),
                    now))
        .orElseGet(() -> NodeHealthPlanner.release(node));
  }

  private void write(JsonNode node, NodeHealthPlanner.Plan plan) {
    if (!plan.changes(node)) {
      return;
    }
    String name = Meta.name(node);
    // A write that seems to fail may have been made. Until the next read, it counts against the
    // cap.
    if (plan.state().phase() == Phase.Tainted) {
      record(name, plan.state());
    }
    Cluster.await(
        cluster.patch(Cluster.path(NODES, "", name), plan.state().patch(node, plan.tainted())));
    record(name, plan.state());
    for (NodeHealthPlanner.Step step : plan.steps()) {
      LOG.info("Node {}: {}: {}", name, step.reason(), Text.printable(step.note()));
      metrics.counter("podwright.node.health.steps", "step", step.reason()).increment();
      events.tell(NODES, node, step.type(), step.reason(), step.note());
    }
  }

  /** Wakes whatever waits for the place that the node leaves. */
  private void record(String node, NodeState state) {
    NodeState before = ledger.put(node, state);
    if (before.phase() != state.phase()
        || (state.phase() != Phase.Healthy && !before.policy().equals(state.policy()))) {
      queue.addAfter(STATUSES, Duration.ofMillis(500));
      ledger.nodes(before.policy(), Phase.HeldBack).findFirst().ifPresent(queue::add);
      if (before.phase() == Phase.Suspect) {
        failedPods.suspectedNodes().forEach(queue::add);
      }
    }
  }
}

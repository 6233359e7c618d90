package dev.podwright.nodes.health;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.reconcile.Attempts;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.nodes.health.NodeState.Phase;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.nodes.policy.NodeImages;
import dev.podwright.review.store.PolicyStore;
import dev.podwright.workload.WorkloadKinds;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Taints faulty nodes, tests them and releases new ones, by carrying out what {@link
 * NodeHealthPlanner} and {@link HoldPlanner} decide. A healthy node costs no request.
 */
public final class NodeHealthController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(NodeHealthController.class);

  /** Changes to several nodes within this time make one write of a policy's status. */
  private static final Duration STATUS_DELAY = Duration.ofMillis(500);

  /** A disruption budget may allow an eviction later. */
  private static final Duration EVICTION_RETRY = Duration.ofSeconds(10);

  private sealed interface Key {
    record Node(String name) implements Key {}

    record ReloadPolicies() implements Key {}

    record WriteStatuses() implements Key {}
  }

  private final Cluster cluster;
  private final NodeSettings settings;
  private final Nodes taints;
  private final NodeImages images;
  private final Evictor evictor;
  private final PolicyStore policies;
  private final EventRecorder events;
  private final MeterRegistry metrics;
  private final UnhealthyNodes unhealthy = new UnhealthyNodes();
  private final WorkQueue<Key> queue;
  private final FailedPodLogs failedPods;
  private final JsonWatch nodes;
  private final FaultEvents faultEvents;
  private final HealthStatuses statuses;
  private final CheckRunner checks;

  private volatile NodePolicies loaded = NodePolicies.NONE;

  /** By node, as they were last read or written. */
  private final Map<String, Hold> holds = new ConcurrentHashMap<>();

  private volatile Runnable holdsChanged = () -> {};

  /** Nodes whose last reconciliation failed. They keep no other node waiting for a taint. */
  private final Set<String> failing = new HashSet<>();

  /**
   * Starts its watches.
   *
   * @param policies must watch NodeHealthPolicies and NodeWarmups
   */
  public NodeHealthController(
      ControllerContext context,
      PolicyStore policies,
      NodeSettings settings,
      NodeImages images,
      WorkloadKinds kinds) {
    Cluster cluster = context.api().cluster();
    EventRecorder events = context.events();
    MeterRegistry metrics = context.metrics();
    this.cluster = cluster;
    this.settings = settings;
    this.taints = new Nodes(settings.taint());
    this.images = images;
    this.evictor = new Evictor(cluster, kinds, events, metrics);
    this.policies = policies;
    this.events = events;
    this.metrics = metrics;
    this.nodes = new JsonWatch(cluster, Resource.NODES, Meta::name).keeping(Nodes::trim);
    this.faultEvents = new FaultEvents(cluster, settings.detectorNamespace());
    this.statuses = new HealthStatuses(cluster, policies, unhealthy, settings.mayEvict());
    this.checks = new CheckRunner(cluster, events, settings.startupTaints());
    this.queue = new WorkQueue<>(context.scheduler(), "node-health", this::reconcile);
    this.failedPods =
        new FailedPodLogs(
            cluster,
            events,
            name -> nodes.get("", name).flatMap(node -> loaded.covering(node)),
            this::enqueueNode,
            context.scheduler());
    policies.onChange(
        CompiledNodeHealthPolicy.TYPE,
        name -> {
          faultEvents.follow(policies);
          queue.add(new Key.ReloadPolicies());
        });
    watches().forEach(watch -> watch.start(this::enqueueNode));
    policies.onChange(CompiledNodeWarmup.TYPE, name -> queue.add(new Key.ReloadPolicies()));
    images.start(
        name ->
            holds.keySet().stream()
                .filter(held -> name.isEmpty() || held.equals(name))
                .forEach(this::enqueueNode));
    NodeMetrics.register(metrics, unhealthy, holds.values());
  }

  /** The new nodes that are held, by name. Only the leader knows them. */
  public Map<String, Hold> holds() {
    return Collections.unmodifiableMap(holds);
  }

  /** {@code listener} must not block. */
  public void onHoldsChange(Runnable listener) {
    holdsChanged = listener;
  }

  private Stream<JsonWatch> watches() {
    return Stream.concat(Stream.concat(Stream.of(nodes), faultEvents.watches()), checks.watches());
  }

  @Override
  public boolean isSynced() {
    return policies.isSynced() && images.isSynced() && watches().allMatch(JsonWatch::isSynced);
  }

  @Override
  public void start() {
    nodes.all().forEach(node -> unhealthy.put(Meta.name(node), NodeState.of(node)));
    nodes.all().forEach(node -> rememberHold(Meta.name(node), Hold.of(node)));
    // Before any node is reconciled: a node that seemed to have no policy would lose its taint.
    loadPolicies();
    queue.start();
  }

  /** The name is empty for an Event or a Job that names no node. */
  private void enqueueNode(String name) {
    if (!name.isEmpty()) {
      queue.add(new Key.Node(name));
    }
  }

  private void reconcile(Key key) {
    if (key instanceof Key.Node node) {
      reconcileOrStepAside(node.name());
    } else if (key instanceof Key.ReloadPolicies) {
      loadPolicies();
    } else if (key instanceof Key.WriteStatuses) {
      statuses.writeAll();
    }
  }

  private void loadPolicies() {
    loaded = NodePolicies.in(policies, settings);
    if (loaded.anyReadsPodLogs()) {
      failedPods.start();
    }
    queue.add(new Key.WriteStatuses());
    nodes.all().forEach(node -> enqueueNode(Meta.name(node)));
  }

  private void reconcileOrStepAside(String name) {
    try {
      reconcileNode(name);
      failing.remove(name);
    } catch (RuntimeException e) {
      if (ApiException.statusOf(e) != 409 && failing.add(name)) {
        loaded.usable().forEach(policy -> wakeNextHeldBack(policy.rules().name()));
      }
      throw e;
    }
  }

  private void wakeNextHeldBack(String policy) {
    unhealthy
        .nodes(policy, Phase.HeldBack)
        .filter(node -> !failing.contains(node))
        .findFirst()
        .ifPresent(this::enqueueNode);
  }

  private void reconcileNode(String name) {
    if (!mayNeedWork(name)) {
      return;
    }
    // Not from the watch, which may not show the last write yet. A deleted node has no state.
    Optional<JsonNode> found = Cluster.await(cluster.get(Cluster.path(Resource.NODES, "", name)));
    JsonNode node = found.orElseGet(Json::object);
    NodeState state = NodeState.of(node);
    remember(name, state);
    rememberHold(name, Hold.of(node));
    NodePlan plan =
        found.isPresent()
            ? plan(node, checks.observe(name, state.check()))
            : NodeHealthPlanner.release(taints, node, checks.jobsOf(name));
    if (taints.differs(node, plan)) {
      write(node, plan);
      if (plan.hold().isPresent()) {
        enqueueNode(name); // An image may have arrived before the node was known to be held.
      }
    }
    plan.wakeAt().ifPresent(time -> queue.addAt(new Key.Node(name), time));
    var attempts = new Attempts();
    plan.actions().forEach(action -> attempts.run(() -> apply(node, action)));
    attempts.finish();
  }

  private void apply(JsonNode node, NodePlan.Action action) {
    if (!(action instanceof NodePlan.ClearNode order)) {
      checks.apply(node, action);
    } else if (mayClear(Meta.name(node), order.policy().rules()) && evictor.clear(node, order)) {
      queue.addAfter(new Key.Node(Meta.name(node)), EVICTION_RETRY);
    }
  }

  /** Taints that people set, or a lowered cap, can leave more nodes tainted than the cap allows. */
  private boolean mayClear(String node, CompiledNodeHealthPolicy policy) {
    return settings.mayEvict()
        && unhealthy
            .nodes(policy.name(), Phase.Tainted)
            .limit(policy.maxTaintedNodes())
            .anyMatch(node::equals);
  }

  /** Goes by the watches alone. */
  private boolean mayNeedWork(String name) {
    return unhealthy.has(name)
        || holds.containsKey(name)
        || !checks.jobsOf(name).isEmpty()
        || nodes
            .get("", name)
            .filter(
                node ->
                    NodeState.of(node).phase() != Phase.Healthy
                        || taints.differs(node, plan(node, NodeHealthPlanner.CheckJobs.NONE)))
            .isPresent();
  }

  private NodePlan plan(JsonNode node, NodeHealthPlanner.CheckJobs checkJobs) {
    Optional<HealthPolicy> policy = loaded.covering(node);
    Instant now = Instant.now();
    Optional<HoldPlanner> start =
        loaded
            .holding(node)
            .map(
                warmup ->
                    new HoldPlanner(
                        node,
                        warmup,
                        images.missingOn(node),
                        policy.flatMap(found -> found.rules().check()).isPresent(),
                        now));
    HoldPlanner.Check startupCheck =
        start.map(HoldPlanner::check).orElse(HoldPlanner.Check.NOT_WANTED);
    NodeState state = NodeState.of(node);
    NodePlan health =
        loaded.unusable().contains(state.policy())
            ? NodePlan.ofHealth(
                state, taints.isTainted(node), false, List.of(), List.of(), Optional.empty())
            : policy
                .map(
                    found ->
                        NodeHealthPlanner.plan(observe(node, found, checkJobs, startupCheck, now)))
                .orElseGet(() -> NodeHealthPlanner.release(taints, node, checkJobs.jobs()));
    return start.map(planner -> planner.plan(health)).orElse(health);
  }

  private NodeHealthPlanner.Observed observe(
      JsonNode node,
      HealthPolicy policy,
      NodeHealthPlanner.CheckJobs checkJobs,
      HoldPlanner.Check startupCheck,
      Instant now) {
    String name = Meta.name(node);
    return new NodeHealthPlanner.Observed(
        taints,
        node,
        policy,
        faultEvents.faults(policy, node, now),
        failedPods
            .suspicion(name)
            .filter(
                seen ->
                    policy.rules().spec().podLogs() != null
                        && !seen.time().isBefore(policy.created())),
        checkJobs,
        startupCheck,
        phase ->
            unhealthy
                .nodes(policy.rules().name(), phase)
                .filter(other -> !other.equals(name))
                .count(),
        now);
  }

  private void write(JsonNode node, NodePlan plan) {
    String name = Meta.name(node);
    // A write that seems to fail may have been made, so it counts against maxTaintedNodes until the
    // next read.
    if (plan.state().phase() == Phase.Tainted) {
      remember(name, plan.state());
    }
    try {
      Cluster.await(
          cluster.patch(Cluster.path(Resource.NODES, "", name), taints.patch(node, plan)));
    } catch (ApiException e) {
      if (Set.of(400, 403, 422).contains(ApiException.statusOf(e))) {
        // A refusal is certain, so another node may have the taint.
        remember(name, NodeState.of(node));
      }
      throw e;
    }
    remember(name, plan.state());
    rememberHold(name, plan.hold());
    for (PlannedEvent event : plan.events()) {
      LOG.info("Node {}: {}: {}", name, event.reason(), Text.printable(event.note()));
      metrics.counter("podwright.node.health.steps", "step", event.reason()).increment();
      events.record(Resource.NODES, node, event);
    }
  }

  private void rememberHold(String node, Optional<Hold> hold) {
    Hold before = hold.isPresent() ? holds.put(node, hold.get()) : holds.remove(node);
    if (!hold.equals(Optional.ofNullable(before))) {
      holdsChanged.run();
    }
  }

  /**
   * When the node leaves a phase, this also queues the nodes that a limit kept out of that phase.
   */
  private void remember(String node, NodeState state) {
    NodeState before = unhealthy.put(node, state);
    if (!before.shownPhase().equals(state.shownPhase())
        || (state.phase() != Phase.Healthy && !before.policy().equals(state.policy()))) {
      queue.addAfter(new Key.WriteStatuses(), STATUS_DELAY);
      wakeNextHeldBack(before.policy());
      if (before.phase() == Phase.Tainted && settings.mayEvict()) {
        unhealthy.nodes(before.policy(), Phase.Tainted).forEach(this::enqueueNode);
      }
      if (before.phase() == Phase.Suspect) {
        failedPods.suspectedNodes().forEach(this::enqueueNode);
      }
    }
  }
}

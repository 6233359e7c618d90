package dev.podwright.nodes.health;

import dev.podwright.api.Api;
import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.k8s.Node;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.SeenEvent;
import dev.podwright.k8s.client.Scope;
import dev.podwright.k8s.client.Watch;
import dev.podwright.k8s.client.Watches;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.review.store.PolicyStore;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Watches the Events in which the node agent and node-problem-detector report faults. */
final class FaultEvents {
  private static final Scope FROM_AGENT =
      Scope.all(Resource.CORE_EVENTS)
          .in(NodeHealthPolicy.NAMESPACE)
          .where("reason=" + NodeHealthPolicy.KERNEL_FAULT);
  private static final Scope NODE_WARNINGS =
      Scope.all(Resource.CORE_EVENTS)
          .where(
              "involvedObject.kind=Node,type=Warning,reportingComponent!="
                  + Api.GROUP
                  + "/controller");

  private final PolicyStore policies;
  private final Watch<SeenEvent> agent;
  private final Watch<SeenEvent> detector;
  private final Watch<SeenEvent>.Index<String> agentByNode;
  private final Watch<SeenEvent>.Index<String> detectorByNode;

  /** Those that any policy names. No other Event of the detector is kept. */
  private volatile Set<String> reasons = Set.of();

  private boolean hasSynced;

  FaultEvents(
      Watches watches, PolicyStore policies, String detectorNamespace, Consumer<String> changed) {
    this.policies = policies;
    this.agent = watches.of(FROM_AGENT, SeenEvent::of);
    this.detector =
        watches.ofSome(
            NODE_WARNINGS.in(detectorNamespace),
            json ->
                Optional.of(SeenEvent.of(json)).filter(event -> reasons.contains(event.reason())));
    this.agentByNode = agent.indexBy(event -> event.subject().name());
    this.detectorByNode = detector.indexBy(event -> event.subject().name());
    Stream.of(agent, detector)
        .forEach(watch -> watch.onChange(event -> changed.accept(event.subject().name())).start());
    policies.onChange(CompiledNodeHealthPolicy.TYPE, name -> listAgainForNewReasons());
  }

  /** It stays true, so that an edited policy does not make a running replica unready. */
  synchronized boolean isSynced() {
    hasSynced |=
        policies.isSynced()
            && reasons.equals(namedReasons())
            && agent.isSynced()
            && detector.isSynced();
    return hasSynced;
  }

  /** What these Events and the node's own conditions show. */
  List<Evidence> faults(HealthPolicy policy, Node node, Instant now) {
    return Evidence.faults(
        policy, node, agentByNode.get(node.name()), detectorByNode.get(node.name()), now);
  }

  private synchronized void listAgainForNewReasons() {
    Set<String> named = namedReasons();
    if (!named.equals(reasons)) {
      reasons = named;
      detector.reload();
    }
  }

  private Set<String> namedReasons() {
    return policies.inForce(CompiledNodeHealthPolicy.TYPE, CompiledNodeHealthPolicy.class).stream()
        .flatMap(policy -> policy.eventReasons().stream())
        .collect(Collectors.toSet());
  }
}

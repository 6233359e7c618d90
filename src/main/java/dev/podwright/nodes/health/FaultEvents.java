package dev.podwright.nodes.health;

import dev.podwright.api.Api;
import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Event;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.review.store.PolicyStore;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Watches the Events in which the node agent and node-problem-detector report faults. */
final class FaultEvents {
  private final JsonWatch agent;
  private final JsonWatch detector;

  /** Those that any policy names. No other Event of the detector is kept. */
  private volatile Set<String> reasons = Set.of();

  FaultEvents(Cluster cluster, String detectorNamespace) {
    this.agent =
        new JsonWatch(cluster, Resource.CORE_EVENTS, Event::subjectName)
            .in(NodeHealthPolicy.NAMESPACE)
            .where("reason=" + NodeHealthPolicy.KERNEL_FAULT)
            .keeping(Event::trim);
    this.detector =
        new JsonWatch(cluster, Resource.CORE_EVENTS, Event::subjectName)
            .in(detectorNamespace)
            .where(
                "involvedObject.kind=Node,type=Warning,reportingComponent!="
                    + Api.GROUP
                    + "/controller")
            .only(event -> reasons.contains(Json.text(event, "reason")))
            .keeping(Event::trim);
  }

  /** Their keys are the names of nodes. */
  Stream<JsonWatch> watches() {
    return Stream.of(agent, detector);
  }

  /** Keeps the Events whose reasons the policies now name. */
  synchronized void follow(PolicyStore policies) {
    Set<String> named =
        HealthPolicy.usableIn(policies).stream()
            .flatMap(policy -> policy.rules().eventReasons().stream())
            .collect(Collectors.toSet());
    if (!named.equals(reasons)) {
      reasons = named;
      detector.reload();
    }
  }

  /** What these Events and the node's own conditions show. */
  List<Evidence> faults(HealthPolicy policy, JsonNode node, Instant now) {
    String name = Meta.name(node);
    return Evidence.faults(policy, node, agent.withKey(name), detector.withKey(name), now);
  }
}

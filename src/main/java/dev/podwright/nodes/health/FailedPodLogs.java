package dev.podwright.nodes.health;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.client.PodLogs;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.Scheduler;
import dev.podwright.k8s.reconcile.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the logs of pods as they fail. It watches nothing until a policy asks for that. */
final class FailedPodLogs {
  private static final Duration RECENT = Duration.ofHours(1);

  private record PodKey(String namespaceAndName) {
    String namespace() {
      return namespaceAndName.substring(0, namespaceAndName.indexOf('/'));
    }
  }

  private final Cluster cluster;
  private final EventRecorder events;
  private final Function<String, Optional<HealthPolicy>> policyOfNode;
  private final Consumer<String> suspected;
  private final JsonWatch pods;
  private final WorkQueue<PodKey> queue;
  private final Cache<String, Evidence> byNode =
      Caffeine.newBuilder().expireAfterWrite(RECENT).build();
  private boolean started;

  FailedPodLogs(
      Cluster cluster,
      EventRecorder events,
      Function<String, Optional<HealthPolicy>> policyOfNode,
      Consumer<String> suspected,
      Scheduler scheduler) {
    this.cluster = cluster;
    this.events = events;
    this.policyOfNode = policyOfNode;
    this.suspected = suspected;
    this.pods =
        new JsonWatch(cluster, Resource.PODS, pod -> Meta.namespace(pod) + "/" + Meta.name(pod))
            .where("status.phase=Failed")
            .keeping(FailedPodLogs::trim);
    this.queue =
        new WorkQueue<>(
            scheduler,
            "pod-logs",
            PodKey::namespace,
            key -> pods.withKey(key.namespaceAndName()).forEach(this::read));
  }

  /** May be called again. */
  void start() {
    if (!started) {
      started = true;
      queue.start();
      pods.start(key -> queue.add(new PodKey(key)));
    }
  }

  Optional<Evidence> suspicion(String node) {
    return Optional.ofNullable(byNode.getIfPresent(node));
  }

  Set<String> suspectedNodes() {
    return byNode.asMap().keySet();
  }

  private static ObjectNode trim(ObjectNode pod) {
    ObjectNode kept = Json.object().put("node", Json.text(pod, "spec", "nodeName"));
    kept.set("metadata", Edits.objectAt(pod, "metadata").retain("namespace", "name"));
    ObjectNode ended = kept.putObject("ended");
    CheckJob.failedContainers(pod)
        .forEach(
            container ->
                ended.put(
                    Json.text(container, "name"),
                    Json.text(container, "state", "terminated", "finishedAt")));
    return kept;
  }

  private void read(JsonNode pod) {
    String node = Json.text(pod, "node");
    String namespace = Meta.namespace(pod);
    HealthPolicy policy = policyOfNode.apply(node).orElse(null);
    if (policy == null
        || !policy.rules().readsLogsIn(namespace)
        || namespace.equals(NodeHealthPolicy.NAMESPACE)) {
      return;
    }
    for (Map.Entry<String, JsonNode> container : pod.path("ended").properties()) {
      Json.instant(container.getValue())
          .filter(
              time ->
                  !time.isBefore(policy.created())
                      && time.isAfter(Instant.now().minus(RECENT))
                      && suspicion(node).map(known -> time.isAfter(known.time())).orElse(true))
          .ifPresent(
              time ->
                  policy
                      .rules()
                      .suspicionInLog(log(policy, pod, container.getKey()))
                      .ifPresent(
                          match -> {
                            byNode.put(
                                node,
                                new Evidence(
                                    "pods",
                                    time,
                                    match
                                        + " in the log of the pod "
                                        + namespace
                                        + "/"
                                        + Meta.name(pod),
                                    ""));
                            suspected.accept(node);
                          }));
    }
  }

  private String log(HealthPolicy policy, JsonNode pod, String container) {
    try {
      return PodLogs.tail(cluster, ObjectRef.of(pod), container);
    } catch (ApiException e) {
      if (ApiException.statusOf(e) != 403) {
        throw e;
      }
      events.record(
          HealthPolicy.RESOURCE,
          policy.object(),
          PlannedEvent.warning(
              "LogsForbidden",
              "Podwright may not read logs in the namespace "
                  + Meta.namespace(pod)
                  + ". Add it to the chart's nodeHealth.podLogNamespaces."));
      return "";
    }
  }
}

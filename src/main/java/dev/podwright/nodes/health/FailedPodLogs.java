package dev.podwright.nodes.health;

import com.github.benmanes.caffeine.cache.Cache;
import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.ContainerStatus;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.PodStatus;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.PodLogs;
import dev.podwright.k8s.client.Scope;
import dev.podwright.k8s.client.Watch;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Reads the logs of pods as they fail. It watches nothing until a policy asks for that. */
final class FailedPodLogs {
  private static final Duration RECENT = Duration.ofHours(1);

  /** One container of a failed pod, which has ended badly. */
  private record Failure(ObjectRef pod, String node, String container, Instant time) {}

  private final ControllerContext context;
  private final Function<String, Optional<HealthPolicy>> policyOfNode;
  private final Consumer<String> suspected;
  private final Watch<List<Failure>> pods;
  private final WorkQueue<Failure> queue;
  private final Cache<String, Evidence> byNode;

  /** {@code suspected} gets a node's name after each match. */
  FailedPodLogs(
      ControllerContext context,
      Function<String, Optional<HealthPolicy>> policyOfNode,
      Consumer<String> suspected) {
    this.context = context;
    this.policyOfNode = policyOfNode;
    this.suspected = suspected;
    this.byNode = context.scheduler().expiringAfter(RECENT);
    this.queue =
        new WorkQueue<>(
            context.scheduler(), "pod-logs", failure -> failure.pod().namespace(), this::read);
    this.pods =
        context
            .watches()
            .of(Scope.all(Resource.PODS).where("status.phase=Failed"), FailedPodLogs::failuresOf)
            .onUpdate((before, after) -> after.orElse(List.of()).forEach(queue::add));
    queue.start();
  }

  /** May be called again. */
  void start() {
    pods.start();
  }

  /** The newest match on the node, if this policy wants it. */
  Optional<Evidence> suspicion(HealthPolicy policy, String node) {
    return Optional.ofNullable(byNode.getIfPresent(node))
        .filter(seen -> policy.readsPodLogs() && !seen.time().isBefore(policy.created()));
  }

  Set<String> suspectedNodes() {
    return byNode.asMap().keySet();
  }

  private static List<Failure> failuresOf(JsonNode pod) {
    ObjectRef ref = ObjectRef.of(pod);
    String node = Json.text(pod, "spec", "nodeName");
    return PodStatus.of(pod)
        .failedContainers()
        .flatMap(
            container ->
                container.ended().flatMap(ContainerStatus.Exit::time).stream()
                    .map(time -> new Failure(ref, node, container.name(), time)))
        .toList();
  }

  private void read(Failure failure) {
    HealthPolicy policy = policyOfNode.apply(failure.node()).orElse(null);
    if (policy == null || !isWorthReading(failure, policy)) {
      return;
    }
    Optional<String> match = policy.rules().suspicionInLog(log(failure, policy));
    if (match.isPresent()) {
      String text = match.get() + " in the log of the pod " + failure.pod();
      var evidence = new Evidence("pods", failure.time(), text, Optional.empty());
      // Another namespace's worker may have found a newer one meanwhile.
      byNode.asMap().merge(failure.node(), evidence, Evidence::newer);
      suspected.accept(failure.node());
    }
  }

  private boolean isWorthReading(Failure failure, HealthPolicy policy) {
    ObjectRef pod = failure.pod();
    Evidence known = byNode.getIfPresent(failure.node());
    return pods.get(pod.namespace(), pod.name()).isPresent()
        && policy.rules().readsLogsIn(pod.namespace())
        && !pod.namespace().equals(NodeHealthPolicy.NAMESPACE)
        && !failure.time().isBefore(policy.created())
        && failure.time().isAfter(context.now().minus(RECENT))
        && (known == null || failure.time().isAfter(known.time()));
  }

  private String log(Failure failure, HealthPolicy policy) {
    Optional<String> log =
        ApiException.unlessForbidden(
            () -> PodLogs.tail(context.api().cluster(), failure.pod(), failure.container()));
    if (log.isEmpty()) {
      String note =
          "Podwright may not read logs in the namespace %s. Add it to the chart's nodeHealth.podLogNamespaces."
              .formatted(failure.pod().namespace());
      var forbidden = PlannedEvent.warning("LogsForbidden", note);
      context.events().record(HealthPolicy.RESOURCE, policy.ref(), forbidden);
    }
    return log.orElse("");
  }
}

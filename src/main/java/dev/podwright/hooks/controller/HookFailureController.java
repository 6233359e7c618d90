package dev.podwright.hooks.controller;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.HookFailure;
import dev.podwright.base.json.Json;
import dev.podwright.hooks.admission.CompiledStartupHook;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.review.store.PolicyStore;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.POJONode;

/**
 * Adds each container that a hook stops to that hook's status, and to a metric. It sees a failure
 * as it happens, since a Job may delete the pod a moment later.
 */
public final class HookFailureController implements Controller {
  /** A thousand ranks may fail at once, and their hook's status is written once. */
  private static final Duration GATHER = Duration.ofSeconds(1);

  private static final String FAILURES = "failures";

  private final Cluster cluster;
  private final PolicyStore policies;
  private final MeterRegistry metrics;
  private final JsonWatch pods;
  private final WorkQueue<ReportedFailure.Hook> queue;

  /** By namespace and name, what each pod that reports a failure showed last. */
  private final Map<String, List<ReportedFailure>> shown = new HashMap<>();

  private final Map<ReportedFailure.Hook, List<HookFailure>> found = new HashMap<>();
  private final Map<ReportedFailure.Hook, Tally> unwritten = new HashMap<>();
  private boolean leading;

  public HookFailureController(ControllerContext context, PolicyStore policies) {
    Cluster cluster = context.api().cluster();
    MeterRegistry metrics = context.metrics();
    this.cluster = cluster;
    this.policies = policies;
    this.metrics = metrics;
    this.queue =
        new WorkQueue<>(
            context.scheduler(), "hook-failures", ReportedFailure.Hook::namespace, this::write);
    this.pods =
        new JsonWatch(cluster, Resource.PODS, pod -> Meta.namespace(pod) + "/" + Meta.name(pod))
            .only(pod -> !ReportedFailure.in(pod).isEmpty())
            .keeping(HookFailureController::trim);
    counter(CompiledStartupHook.NAMESPACE_TYPE.kind());
    policies.onChange(CompiledStartupHook.TYPE, this::followHook);
    pods.start(this::podChanged);
  }

  private static ObjectNode trim(ObjectNode pod) {
    ObjectNode kept = Json.object().putPOJO(FAILURES, new Reports(ReportedFailure.in(pod)));
    kept.putObject("metadata").put("namespace", Meta.namespace(pod)).put("name", Meta.name(pod));
    return kept;
  }

  private record Reports(List<ReportedFailure> all) {}

  @Override
  public boolean isSynced() {
    return pods.isSynced();
  }

  @Override
  public synchronized void start() {
    leading = true;
    shown.values().stream()
        .flatMap(List::stream)
        .forEach(
            report ->
                found
                    .computeIfAbsent(report.hook(), hook -> new ArrayList<>())
                    .add(report.failure()));
    found.keySet().forEach(queue::add);
    queue.start();
  }

  /** A counter begins at 0, or Prometheus would miss a hook's first failure. */
  private void followHook(String name) {
    Counter counter = counter(new ReportedFailure.Hook("", name).label());
    if (policies.stored(CompiledStartupHook.TYPE).stream()
        .noneMatch(hook -> Meta.name(hook.json()).equals(name))) {
      metrics.remove(counter);
    }
  }

  private synchronized void podChanged(String key) {
    List<ReportedFailure> now =
        pods.withKey(key).stream()
            .flatMap(pod -> ((Reports) ((POJONode) pod.get(FAILURES)).getPojo()).all().stream())
            .toList();
    List<ReportedFailure> before =
        requireNonNullElse(now.isEmpty() ? shown.remove(key) : shown.put(key, now), List.of());
    for (ReportedFailure report : now) {
      if (leading && !before.contains(report)) {
        unwritten.merge(report.hook(), Tally.of(report.failure()), Tally::plus);
        queue.addAfter(report.hook(), GATHER);
      }
    }
  }

  /** What could not be written is kept for the next try. */
  private void write(ReportedFailure.Hook hook) {
    List<HookFailure> earlier;
    Optional<Tally> since;
    synchronized (this) {
      earlier = found.getOrDefault(hook, List.of());
      since = Optional.ofNullable(unwritten.remove(hook));
    }
    try {
      Cluster.await(
              cluster.get(Cluster.path(hook.type().resource(), hook.namespace(), hook.name())))
          .ifPresent(object -> add(hook, object, earlier, since));
      synchronized (this) {
        found.remove(hook);
      }
    } catch (RuntimeException e) {
      synchronized (this) {
        since.ifPresent(tally -> unwritten.merge(hook, tally, Tally::plus));
      }
      throw e;
    }
  }

  private void add(
      ReportedFailure.Hook hook,
      JsonNode object,
      List<HookFailure> earlier,
      Optional<Tally> since) {
    Optional<Tally> stored = Tally.storedIn(object);
    // An earlier hook of the same name may have caused the others.
    String created = Json.text(object, "metadata", "creationTimestamp");
    List<HookFailure> own =
        earlier.stream().filter(failure -> failure.time().compareTo(created) >= 0).toList();
    Optional<Tally> added = Tally.toAdd(stored, own, since);
    if (added.isEmpty()) {
      return;
    }
    Tally total = stored.map(known -> known.plus(added.get())).orElse(added.get());
    ObjectNode patch = Json.object();
    patch
        .putObject("metadata")
        .put("resourceVersion", Json.text(object, "metadata", "resourceVersion"));
    patch
        .putObject("status")
        .put(FAILURES, total.count())
        .set("lastFailure", Statuses.json(total.latest()));
    Cluster.await(
        cluster.patch(
            Cluster.path(hook.type().resource(), hook.namespace(), hook.name(), "status"), patch));
    counter(hook.label()).increment((double) added.get().count());
  }

  private Counter counter(String hook) {
    return Counter.builder("podwright.hook.failures")
        .description("Containers that a hook has stopped")
        .tag("hook", hook)
        .register(metrics);
  }
}

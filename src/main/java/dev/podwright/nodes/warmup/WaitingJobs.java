package dev.podwright.nodes.warmup;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.reconcile.ManagedObjects;
import dev.podwright.k8s.reconcile.Scheduler;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.review.store.PolicyStore;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/**
 * The cluster's suspended workloads, and what each needs. A workload is read and reviewed when it
 * changes or the policies do, and only the result is kept. Namespaces take turns.
 */
final class WaitingJobs {
  private static final Duration ASK_AGAIN = Duration.ofMinutes(1);

  private record Key(WorkloadKind kind, String namespace, String name) {
    @Override
    public String toString() {
      return kind.kind() + " " + namespace + "/" + name;
    }
  }

  private final Cluster cluster;
  private final PolicyStore policies;
  private final JobImages images;
  private final Runnable changed;
  private final Map<WorkloadKind, JsonWatch> watches = new LinkedHashMap<>();
  private final WorkQueue<Key> queue;
  private final Map<Key, WaitingJob> jobs = new ConcurrentHashMap<>();

  /** Those that were there when this replica became the leader, and have not been read yet. */
  private final Set<Key> unread = ConcurrentHashMap.newKeySet();

  private volatile boolean leading;

  WaitingJobs(
      Cluster cluster,
      PolicyStore policies,
      JobImages images,
      Scheduler scheduler,
      Runnable changed) {
    this.cluster = cluster;
    this.policies = policies;
    this.images = images;
    this.changed = changed;
    this.queue = new WorkQueue<>(scheduler, "waiting-job-reviews", Key::namespace, this::read);
    WorkloadKinds kinds = images.kinds();
    for (WorkloadKind kind : kinds.all().stream().filter(WaitingJob::canWait).toList()) {
      watches.put(
          kind,
          new JsonWatch(
                  cluster,
                  kind.resource(),
                  object -> Meta.namespace(object) + "/" + Meta.name(object))
              .emptyWithoutCrd()
              .only(object -> WaitingJob.isWaiting(object, kinds))
              .keeping(WaitingJobs::trim));
    }
    watches.forEach(
        (kind, watch) ->
            watch.start(
                key ->
                    enqueue(
                        new Key(
                            kind,
                            key.substring(0, key.indexOf('/')),
                            key.substring(key.indexOf('/') + 1)))));
    policies.onChange(this::readAllAgain);
    policies.onChange(CompiledNodeWarmup.TYPE, name -> readAllAgain());
  }

  private static ObjectNode trim(ObjectNode object) {
    ObjectNode metadata = Edits.objectAt(object, "metadata");
    String marks =
        ManagedObjects.fingerprint(
            metadata.path("labels").toString() + metadata.path("annotations"));
    return Json.object()
        .put("marks", marks)
        .set("metadata", metadata.retain("namespace", "name", "uid", "generation"));
  }

  boolean isSynced() {
    return watches.values().stream().allMatch(JsonWatch::isSynced);
  }

  void start() {
    leading = true;
    unread.addAll(keys());
    unread.forEach(queue::add);
    queue.start();
  }

  /** Until then, a pre-pull that seems to serve no job may well serve one. */
  boolean hasReadAll() {
    return unread.isEmpty();
  }

  Collection<WaitingJob> all() {
    return List.copyOf(jobs.values());
  }

  private List<Key> keys() {
    List<Key> keys = new ArrayList<>();
    watches.forEach(
        (kind, watch) ->
            watch
                .all()
                .forEach(
                    object -> keys.add(new Key(kind, Meta.namespace(object), Meta.name(object)))));
    return keys;
  }

  private void readAllAgain() {
    if (leading) {
      keys().forEach(queue::add);
    }
  }

  /** A job that has started is forgotten at once, however many others wait to be read. */
  private void enqueue(Key key) {
    if (!isWaiting(key) && jobs.remove(key) != null) {
      changed.run();
    }
    if (leading) {
      queue.add(key);
    }
  }

  private boolean isWaiting(Key key) {
    return requireNonNull(watches.get(key.kind())).get(key.namespace(), key.name()).isPresent();
  }

  private void read(Key key) {
    List<CompiledNodeWarmup> warmups =
        policies.inForce(CompiledNodeWarmup.TYPE, CompiledNodeWarmup.class).stream()
            .filter(
                warmup ->
                    warmup
                        .waitingJobs()
                        .filter(wanted -> wanted.pods().mayCover(key.namespace()))
                        .isPresent())
            .toList();
    try {
      Optional<WaitingJob> job =
          Optional.of(key)
              .filter(any -> !warmups.isEmpty() && isWaiting(key))
              .flatMap(
                  any ->
                      Cluster.await(
                          cluster.get(
                              Cluster.path(key.kind().resource(), key.namespace(), key.name()))))
              .map(
                  object ->
                      images.of(
                          key.kind(),
                          (ObjectNode) object,
                          policies.policies().orElseThrow(),
                          warmups));
      WaitingJob before = job.isPresent() ? jobs.put(key, job.get()) : jobs.remove(key);
      if (!job.equals(Optional.ofNullable(before))) {
        changed.run();
      }
      if (job.filter(WaitingJob::isProvisional).isPresent()) {
        queue.addAfter(key, ASK_AGAIN);
      }
    } finally {
      if (unread.remove(key) && unread.isEmpty()) {
        changed.run();
      }
    }
  }
}

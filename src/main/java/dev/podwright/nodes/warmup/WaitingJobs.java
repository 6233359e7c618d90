package dev.podwright.nodes.warmup;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.ObjectClient;
import dev.podwright.k8s.client.Scope;
import dev.podwright.k8s.client.Watch;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.review.store.PolicyStore;
import dev.podwright.workload.WorkloadKind;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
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

  /** A suspended workload as it is watched. Only a change to this calls for a new review. */
  private record Revision(Key key, String uid, long generation, String labelsAndAnnotationsHash) {
    static Revision of(WorkloadKind kind, JsonNode object) {
      String marks = object.at("/metadata/labels").toString() + object.at("/metadata/annotations");
      var key = new Key(kind, Meta.namespace(object), Meta.name(object));
      return new Revision(key, Meta.uid(object), Meta.generation(object), Text.fingerprint(marks));
    }
  }

  private final ObjectClient api;
  private final PolicyStore policies;
  private final JobImages images;
  private final Runnable changed;
  private final Map<WorkloadKind, Watch<Revision>> watches = new LinkedHashMap<>();
  private final WorkQueue<Key> queue;
  private final Map<Key, WaitingJob> jobs = new ConcurrentHashMap<>();

  /** Those that were there when this replica became the leader, and have not been read yet. */
  private final Set<Key> unread = ConcurrentHashMap.newKeySet();

  private volatile boolean leading;

  WaitingJobs(ControllerContext context, PolicyStore policies, JobImages images, Runnable changed) {
    this.api = context.api();
    this.policies = policies;
    this.images = images;
    this.changed = changed;
    this.queue =
        new WorkQueue<>(context.scheduler(), "waiting-job-reviews", Key::namespace, this::read);
    for (WorkloadKind kind : images.kinds().all().stream().filter(WaitingJob::canWait).toList()) {
      Scope scope = Scope.all(kind.resource()).emptyWithoutCrd();
      watches.put(kind, context.watches().ofSome(scope, object -> ifWaiting(kind, object)));
    }
    watches.values().forEach(watch -> watch.onUpdate(this::enqueue).start());
    policies.onChange(this::readAllAgain);
    policies.onChange(CompiledNodeWarmup.TYPE, name -> readAllAgain());
  }

  private Optional<Revision> ifWaiting(WorkloadKind kind, JsonNode object) {
    return WaitingJob.isWaiting(object, images.kinds())
        ? Optional.of(Revision.of(kind, object))
        : Optional.empty();
  }

  boolean isSynced() {
    return watches.values().stream().allMatch(Watch::isSynced);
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
    return watches.values().stream()
        .flatMap(watch -> watch.all().stream())
        .map(Revision::key)
        .toList();
  }

  private void readAllAgain() {
    if (leading) {
      keys().forEach(queue::add);
    }
  }

  /** A job that has started is forgotten at once, however many others wait to be read. */
  private void enqueue(Optional<Revision> before, Optional<Revision> after) {
    Key key = after.or(() -> before).orElseThrow().key();
    if (after.isEmpty() && jobs.remove(key) != null) {
      changed.run();
    }
    if (leading) {
      queue.add(key);
    }
  }

  /** Empty for a workload that waits no longer, or is in a namespace that no NodeWarmup selects. */
  private Optional<WaitingJob> review(Key key) {
    List<CompiledNodeWarmup> warmups =
        policies.inForce(CompiledNodeWarmup.TYPE, CompiledNodeWarmup.class).stream()
            .filter(warmup -> warmup.waitingJobs().isPresent())
            .filter(warmup -> warmup.waitingJobs().get().pods().maySelectIn(key.namespace()))
            .toList();
    Watch<Revision> watch = requireNonNull(watches.get(key.kind()));
    if (warmups.isEmpty() || watch.get(key.namespace(), key.name()).isEmpty()) {
      return Optional.empty();
    }
    return api.get(key.kind().resource(), key.namespace(), key.name())
        .map(
            found ->
                images.of(
                    key.kind(), (ObjectNode) found, policies.policies().orElseThrow(), warmups));
  }

  private void read(Key key) {
    try {
      Optional<WaitingJob> job = review(key);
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

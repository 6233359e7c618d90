package dev.podwright.nodes.warmup;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.api.NodeWarmupStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.reconcile.Attempts;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.nodes.prepull.PrepullSettings;
import dev.podwright.review.store.PolicyObject;
import dev.podwright.review.store.PolicyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Pre-pulls the images of waiting jobs, by carrying out what {@link WaitingJobsPlanner} decides.
 */
public final class WaitingJobsController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(WaitingJobsController.class);
  private static final String NAMESPACE = PrepullSettings.NAMESPACE;

  /** The changes within this time make one plan. */
  private static final Duration BATCH_DELAY = Duration.ofMillis(500);

  /** For how long an image or a node is left out after a failure. */
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(10);

  /** A tenant's slow registry must not keep a new leader from planning for ever. */
  private static final Duration LONGEST_FIRST_READ = Duration.ofMinutes(2);

  /** The queue has one key. It is there for its retries. */
  private enum Key {
    PLAN
  }

  private final Cluster cluster;
  private final PrepullSettings settings;
  private final PolicyStore policies;
  private final WorkQueue<Key> queue;
  private final WaitingJobs jobs;
  private final JsonWatch nodes;
  private final JsonWatch pods;
  private final JsonWatch limitRanges;
  private final Cache<String, Cause> failedImages =
      Caffeine.newBuilder().expireAfterWrite(PAUSE_AFTER_FAILURE).build();
  private final Cache<String, Boolean> failedNodes =
      Caffeine.newBuilder().expireAfterWrite(PAUSE_AFTER_FAILURE).build();

  /** By name, the pods that exist though the watch has yet to show them. */
  private final Cache<String, PullPod> justCreated =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();

  /** The UIDs of the pods that were deleted, though the watch may still show them. */
  private final Cache<String, Boolean> justDeleted =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();

  private volatile Optional<Map<String, NodeWarmupStatus.Prepulls>> statuses = Optional.empty();
  private volatile Runnable statusesChanged = () -> {};
  private volatile Instant started = Instant.EPOCH;

  /** Starts its watches. */
  public WaitingJobsController(
      ControllerContext context, PolicyStore policies, PrepullSettings settings, JobImages images) {
    Cluster cluster = context.api().cluster();
    this.cluster = cluster;
    this.settings = settings;
    this.policies = policies;
    this.queue = new WorkQueue<>(context.scheduler(), "waiting-jobs", key -> reconcile());
    this.jobs = new WaitingJobs(cluster, policies, images, context.scheduler(), this::planSoon);
    this.nodes =
        new JsonWatch(cluster, Resource.NODES, Meta::name).keeping(WaitingJobsPlanner::trim);
    this.pods =
        new JsonWatch(cluster, Resource.PODS, Meta::name)
            .in(NAMESPACE)
            .selecting(PullPod.LABEL)
            .keeping(PullPod::trim);
    this.limitRanges = new JsonWatch(cluster, Resource.LIMIT_RANGES, Meta::name).in(NAMESPACE);
    Stream.of(nodes, pods, limitRanges).forEach(watch -> watch.start(key -> planSoon()));
    Stream.of(CompiledNodeWarmup.TYPE, CompiledCuratedImage.TYPE)
        .forEach(type -> policies.onChange(type, name -> planSoon()));
  }

  @Override
  public boolean isSynced() {
    return policies.isSynced()
        && jobs.isSynced()
        && Stream.of(nodes, pods, limitRanges).allMatch(JsonWatch::isSynced);
  }

  @Override
  public void start() {
    started = Instant.now();
    jobs.start();
    queue.add(Key.PLAN);
    queue.start();
  }

  /** By NodeWarmup. Empty until the first plan. */
  Optional<Map<String, NodeWarmupStatus.Prepulls>> statuses() {
    return statuses;
  }

  void onStatusChange(Runnable listener) {
    statusesChanged = listener;
  }

  private void planSoon() {
    queue.addAfter(Key.PLAN, BATCH_DELAY);
  }

  private void reconcile() {
    if (!jobs.hasReadAll() && Instant.now().isBefore(started.plus(LONGEST_FIRST_READ))) {
      queue.addAt(Key.PLAN, started.plus(LONGEST_FIRST_READ));
      return;
    }
    List<PullPod> present = observePods();
    List<PolicyObject> warmups = policies.stored(CompiledNodeWarmup.TYPE);
    WaitingJobsPlanner.Plan plan =
        WaitingJobsPlanner.plan(
            new WaitingJobsPlanner.Observed(
                warmups.stream()
                    .flatMap(stored -> stored.inForce().stream())
                    .map(CompiledNodeWarmup.class::cast)
                    .filter(warmup -> warmup.waitingJobs().isPresent())
                    .toList(),
                jobs.all(),
                nodes.all(),
                present,
                Map.copyOf(failedImages.asMap()),
                Set.copyOf(failedNodes.asMap().keySet()),
                settings.maxImages() - curatedPrepulls(),
                settings.startupTaints()));
    if (!statuses.equals(Optional.of(plan.statuses()))) {
      statuses = Optional.of(plan.statuses());
      statusesChanged.run();
    }
    if (Stream.of(failedImages, failedNodes, justCreated)
        .anyMatch(cache -> cache.asMap().keySet().iterator().hasNext())) {
      queue.addAfter(Key.PLAN, Duration.ofMinutes(1));
    }
    var attempts = new Attempts();
    plan.delete().forEach(pod -> attempts.run(() -> delete(pod)));
    plan.create().forEach(pull -> attempts.run(() -> create(pull, warmups)));
    attempts.finish();
  }

  private int curatedPrepulls() {
    return (int)
        policies.stored(CompiledCuratedImage.TYPE).stream()
            .filter(stored -> !Json.text(stored.json(), "status", "daemonSet").isEmpty())
            .count();
  }

  /**
   * A pod that has failed is deleted, since the kubelet would go on trying. So it is noted here.
   */
  private List<PullPod> observePods() {
    List<PullPod> present = new ArrayList<>(pods.all().stream().map(PullPod::of).toList());
    for (PullPod pod : present) {
      justCreated
          .asMap()
          .computeIfPresent(
              Meta.name(pod.object()),
              (name, own) -> Meta.uid(own.object()).equals(Meta.uid(pod.object())) ? null : own);
      pod.failure()
          .map(
              cause ->
                  "Node "
                      + pod.node()
                      + " could not pull it without a pull secret: "
                      + cause.message())
          .ifPresent(
              message ->
                  failedImages.asMap().putIfAbsent(pod.image(), new Cause("PullFailed", message)));
      if (pod.state() == PullPod.State.NODE_FAILED && !pod.isLeaving()) {
        failedNodes.put(pod.node(), true);
      }
    }
    present.addAll(justCreated.asMap().values());
    return present;
  }

  private void delete(PullPod pod) {
    if (justDeleted.getIfPresent(Meta.uid(pod.object())) == null) {
      Cluster.await(cluster.delete(Resource.PODS, pod.object(), "uid"));
      justDeleted.put(Meta.uid(pod.object()), true);
      justCreated.invalidate(Meta.name(pod.object()));
    }
  }

  private void create(WaitingJobsPlanner.Pull pull, List<PolicyObject> warmups) {
    JsonNode owner =
        warmups.stream()
            .map(PolicyObject::json)
            .filter(object -> Meta.name(object).equals(pull.warmup()))
            .findFirst()
            .orElseThrow();
    try {
      JsonNode created =
          Cluster.await(
              cluster.create(
                  Cluster.path(Resource.PODS, NAMESPACE),
                  PullPod.build(pull.image(), pull.node(), owner, settings, limitRanges.all())));
      justCreated.put(Meta.name(created), PullPod.of(PullPod.trim((ObjectNode) created)));
      LOG.info(
          "Pulling {} to node {}, for a waiting job", Text.printable(pull.image()), pull.node());
    } catch (ApiException e) {
      if (Set.of(400, 403, 422).contains(ApiException.statusOf(e))) {
        failedImages.put(
            pull.image(),
            new Cause(
                "PodRefused", "The pod that pulls it was refused: " + Text.cut(e.words(), 500)));
      }
      throw e;
    }
  }
}

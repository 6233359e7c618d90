package dev.podwright.bundles.controller;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.Attempts;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.WorkQueue;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Stages SourceBundles on their claims, by carrying out what {@link StagingPlanner} decides. */
public final class StagingController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(StagingController.class);

  /** The SourceBundles and pods of one digest in one namespace are reconciled together. */
  private record Key(String namespace, String digestLabel) {
    static Key ofWatchKey(String key) {
      int slash = key.indexOf('/');
      return new Key(key.substring(0, slash), key.substring(slash + 1));
    }

    String watchKey() {
      return namespace + "/" + digestLabel;
    }
  }

  private final Cluster cluster;
  private final StagingSettings settings;
  private final EventRecorder events;
  private final MeterRegistry metrics;
  private final StagingPodCreator podCreator;
  private final GateApplier gates;
  private final BundleConsumers consumers;
  private final JsonWatch bundles;
  private final JsonWatch pods;
  private final WorkQueue<Key> queue;

  /** When this replica became the leader. */
  private volatile Instant watchedSince = Instant.EPOCH;

  /** Each of the {@code workers} serves one namespace at a time. */
  public StagingController(ControllerContext context, StagingSettings settings) {
    Cluster cluster = context.api().cluster();
    EventRecorder events = context.events();
    MeterRegistry metrics = context.metrics();
    this.cluster = cluster;
    this.settings = settings;
    this.events = events;
    this.metrics = metrics;
    Stream.of("ready", "failed", "collected")
        .forEach(outcome -> metrics.counter("podwright.stagings", "outcome", outcome));
    this.podCreator = new StagingPodCreator(cluster, settings);
    this.gates = new GateApplier(cluster, settings.kinds(), events);
    this.consumers = new BundleConsumers(cluster, settings.kinds());
    this.bundles =
        new JsonWatch(
                cluster,
                Resource.SOURCE_BUNDLES,
                bundle ->
                    new Key(Meta.namespace(bundle), BundleRef.of(bundle.path("spec")).labelValue())
                        .watchKey())
            .keeping(StagingController::trimBundle);
    this.pods =
        new JsonWatch(
                cluster,
                Resource.PODS,
                pod -> new Key(Meta.namespace(pod), Meta.label(pod, BundleRef.LABEL)).watchKey())
            .selecting(BundleRef.LABEL)
            .keeping(WatchedPods::trim);
    this.queue = new WorkQueue<>(context.scheduler(), "staging", Key::namespace, this::reconcile);
    bundles.start(key -> queue.add(Key.ofWatchKey(key)));
    pods.start(key -> queue.add(Key.ofWatchKey(key)));
  }

  @Override
  public boolean isSynced() {
    return bundles.isSynced() && pods.isSynced();
  }

  @Override
  public void start() {
    watchedSince = Instant.now();
    queue.start();
  }

  /** The resourceVersion stays, so that every change is reported. */
  private static ObjectNode trimBundle(ObjectNode bundle) {
    Edits.objectAt(bundle, "metadata").retain("name", "namespace", "resourceVersion");
    Edits.objectAt(bundle, "spec").retain("digest");
    Optional<String> pod = StagingPlanner.podNameOf(bundle);
    bundle.retain("metadata", "spec");
    pod.ifPresent(name -> bundle.putObject("status").put("pod", name));
    return bundle;
  }

  /**
   * Drops what may be large and is not read, since all SourceBundles of a digest are held at once.
   */
  private static JsonNode withoutExtras(JsonNode bundle) {
    ObjectNode metadata =
        Edits.objectAt((ObjectNode) bundle, "metadata")
            .retain("name", "namespace", "uid", "generation", "resourceVersion", "annotations");
    Edits.objectAt(metadata, "annotations").retain(Annotations.RESTAGE);
    return bundle;
  }

  private void reconcile(Key key) {
    // Not from the watch: a plan made on a stale status would start a pod a second time.
    List<JsonNode> current = new ArrayList<>();
    for (JsonNode watched : bundles.withKey(key.watchKey())) {
      Cluster.await(cluster.get(pathOf(watched)))
          .filter(found -> !Meta.isBeingDeleted(found))
          .map(StagingController::withoutExtras)
          .ifPresent(current::add);
    }
    List<JsonNode> labelled = pods.withKey(key.watchKey());
    var attempts = new Attempts();
    IntStream.range(0, current.size())
        .forEach(
            i ->
                attempts.run(
                    () -> current.set(i, apply(key, observe(current.get(i), current, labelled)))));
    attempts.run(() -> gates.reconcile(key.namespace(), key.digestLabel(), current, labelled));
    attempts.finish();
  }

  private List<JsonNode> bundlesIn(String namespace) {
    return bundles.all().stream()
        .filter(bundle -> Meta.namespace(bundle).equals(namespace))
        .toList();
  }

  private StagingPlanner.Observed observe(
      JsonNode bundle, List<JsonNode> sameDigest, List<JsonNode> labelled) {
    BundleRef ref = BundleRef.of(bundle.path("spec"));
    List<JsonNode> sameFile =
        sameDigest.stream()
            .filter(
                other ->
                    !Meta.uid(other).equals(Meta.uid(bundle)) && GatePlanner.stages(other, ref))
            .toList();
    Optional<JsonNode> stagingPod =
        StagingPlanner.podNameOf(bundle).flatMap(name -> findPod(Meta.namespace(bundle), name));
    return new StagingPlanner.Observed(
        bundle,
        stagingPod,
        labelled,
        sameFile,
        new LiveQueries(bundle),
        watchedSince,
        Instant.now());
  }

  /** A pod that was created a moment ago is not in the watch yet. */
  private Optional<JsonNode> findPod(String namespace, String name) {
    return pods.get(namespace, name)
        .or(() -> Cluster.await(cluster.get(Cluster.path(Resource.PODS, namespace, name))));
  }

  /** Returns the SourceBundle with its new status. */
  private JsonNode apply(Key key, StagingPlanner.Observed observed) {
    JsonNode bundle = observed.bundle();
    StagingPlan plan = StagingPlanner.plan(observed, settings);
    StagingPlan.Action action = plan.action().orElse(null);
    if (action instanceof StagingPlan.CreatePod create) {
      plan =
          podCreator
              .create(bundle, create)
              .map(refusal -> StagingPlanner.planAfterRefusal(observed, settings, create, refusal))
              .orElse(plan);
    } else if (action instanceof StagingPlan.DeleteBundle) {
      Cluster.await(cluster.delete(Resource.SOURCE_BUNDLES, bundle, "resourceVersion"));
    }
    JsonNode updated = ((ObjectNode) bundle).deepCopy().set("status", Statuses.json(plan.status()));
    if (Statuses.write(cluster, Resource.SOURCE_BUNDLES, bundle, plan.status())) {
      plan.event().ifPresent(event -> announce(updated, event));
    }
    plan.stalePods().forEach(pod -> Cluster.await(cluster.delete(Resource.PODS, pod, "uid")));
    plan.wakeAt().ifPresent(time -> queue.addAt(key, time));
    return updated;
  }

  private void announce(JsonNode bundle, PlannedEvent event) {
    Phase phase = Phase.of(bundle);
    LOG.info(
        "SourceBundle {}/{} is {}: {}",
        Meta.namespace(bundle),
        Meta.name(bundle),
        phase,
        event.note());
    metrics
        .counter("podwright.stagings", "outcome", phase.name().toLowerCase(Locale.ROOT))
        .increment();
    events.record(Resource.SOURCE_BUNDLES, bundle, event);
  }

  private final class LiveQueries implements StagingPlanner.Queries {
    private final JsonNode bundle;

    LiveQueries(JsonNode bundle) {
      this.bundle = bundle;
    }

    @Override
    public boolean isNamedByWorkload() {
      // The search that allows a removal must start after the grace period, which ends at this
      // time.
      Instant notBefore =
          Statuses.time(Json.text(bundle, "status", "nextAttemptAt")).orElse(Instant.EPOCH);
      return consumers.exist(bundle, notBefore, () -> bundlesIn(Meta.namespace(bundle)));
    }

    @Override
    public long stagingPodsInNamespace() {
      return bundlesIn(Meta.namespace(bundle)).stream()
          .filter(other -> StagingPlanner.podNameOf(other).isPresent())
          .count();
    }

    @Override
    public boolean mayCreatePods() {
      return podCreator.mayCreatePodsIn(Meta.namespace(bundle));
    }

    @Override
    public boolean claimExists() {
      return podCreator.claimOf(bundle).isPresent();
    }
  }

  private static String pathOf(JsonNode bundle) {
    return Cluster.path(Resource.SOURCE_BUNDLES, Meta.namespace(bundle), Meta.name(bundle));
  }
}

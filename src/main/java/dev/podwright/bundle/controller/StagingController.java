package dev.podwright.bundle.controller;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.Watch;
import dev.podwright.reconcile.Controller;
import dev.podwright.reconcile.Events;
import dev.podwright.reconcile.ManagedObjects;
import dev.podwright.reconcile.WorkQueue;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Carries out the planner's decisions. All that concerns one digest in one namespace is one key.
 */
public final class StagingController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(StagingController.class);

  private final Cluster cluster;
  private final StagingSettings settings;
  private final Events events;
  private final MeterRegistry metrics;
  private final Launcher launcher;
  private final Watch bundles;
  private final Watch pods;
  private final WorkQueue queue;

  public StagingController(
      Cluster cluster,
      StagingSettings settings,
      Events events,
      MeterRegistry metrics,
      ScheduledExecutorService thread) {
    this.cluster = cluster;
    this.settings = settings;
    this.events = events;
    this.metrics = metrics;
    Stream.of("ready", "failed", "collected")
        .forEach(outcome -> metrics.counter("podwright.stagings", "outcome", outcome));
    this.launcher = new Launcher(cluster, settings);
    this.bundles =
        new Watch(
            cluster,
            Resource.SOURCE_BUNDLES,
            bundle ->
                Meta.namespace(bundle) + "/" + BundleRef.of(bundle.path("spec")).labelValue());
    this.pods =
        new Watch(
                cluster,
                Resource.PODS,
                pod -> Meta.namespace(pod) + "/" + Meta.label(pod, BundleRef.LABEL))
            .selecting(BundleRef.LABEL)
            .keeping(StagingController::trim);
    this.queue = new WorkQueue(thread, this::reconcile);
    bundles.start(queue::add);
    pods.start(queue::add);
  }

  @Override
  public boolean isSynced() {
    return bundles.isSynced() && pods.isSynced();
  }

  @Override
  public void start() {
    queue.start();
  }

  /** There may be thousands of a workload's pods. */
  private static ObjectNode trim(ObjectNode pod) {
    Edits.objectAt(pod, "spec").retain("schedulingGates");
    ObjectNode metadata =
        Edits.objectAt(pod, "metadata")
            .retain(
                "name",
                "namespace",
                "uid",
                "labels",
                "annotations",
                "ownerReferences",
                "deletionTimestamp");
    Edits.objectAt(metadata, "labels").retain(BundleRef.LABEL, ManagedObjects.COMPONENT);
    Edits.objectAt(metadata, "annotations")
        .retain(Annotations.SOURCE_BUNDLE, Annotations.SOURCE_RECORDS);
    if (!ManagedObjects.isStagingPod(pod)) {
      Edits.listAt(
              Edits.objectAt(pod, "status").retain("phase", "initContainerStatuses"),
              "initContainerStatuses")
          .removeIf(init -> !Json.text(init, "name").equals(Injected.CONTAINER));
    }
    return pod;
  }

  private void reconcile(String key) {
    // Read afresh: a plan made on a status that is out of date would start a pod a second time.
    List<JsonNode> current = new ArrayList<>();
    bundles
        .withKey(key)
        .forEach(
            bundle ->
                Cluster.await(cluster.get(pathOf(bundle)))
                    .filter(found -> !Meta.isBeingDeleted(found))
                    .ifPresent(current::add));
    List<JsonNode> labelled = pods.withKey(key);
    for (int i = 0; i < current.size(); i++) {
      current.set(i, reconcile(key, current.get(i), current, labelled));
    }
    new Gates(cluster, events).reconcile(current, labelled);
  }

  /** Returns the bundle as it then is. */
  private JsonNode reconcile(
      String key, JsonNode bundle, List<JsonNode> sameDigest, List<JsonNode> labelled) {
    BundleRef ref = BundleRef.of(bundle.path("spec"));
    List<JsonNode> sameFile =
        sameDigest.stream()
            .filter(
                other ->
                    !Meta.uid(other).equals(Meta.uid(bundle))
                        && BundleRef.of(other.path("spec")).isSameFile(ref))
            .toList();
    var planner =
        new StagingPlanner(
            bundle,
            labelled.stream()
                .filter(pod -> Users.bundleOf(pod).filter(ref::isSameFile).isPresent())
                .toList(),
            settings.collectAfter(),
            Instant.now());
    StagingPlanner.Action action = planner.next(podOf(bundle));
    if (action == StagingPlanner.Action.SEARCH_FOR_USERS) {
      action =
          planner.searched(
              Users.exist(cluster, settings.kinds(), bundle),
              sameFile.stream().anyMatch(other -> Phase.of(other) != Phase.Collected));
    }
    switch (action) {
      case STAGE, REMOVE_FILE -> {
        if (sameFile.stream().anyMatch(StagingController::hasPod)) {
          planner.obstructed(
              action, Phase.Pending, "Queued", "Another SourceBundle is at work on the same file.");
        } else if (bundles.all().stream()
                .filter(
                    other -> Meta.namespace(other).equals(Meta.namespace(bundle)) && hasPod(other))
                .count()
            >= Launcher.MAX_PODS) {
          planner.obstructed(
              action,
              Phase.Pending,
              "Queued",
              "This namespace already has " + Launcher.MAX_PODS + " staging pods.");
        } else {
          launcher.launch(bundle, planner, action);
        }
      }
      case DELETE_OBJECT ->
          Cluster.await(cluster.delete(Resource.SOURCE_BUNDLES, bundle, "resourceVersion"));
      case NONE, SEARCH_FOR_USERS -> {}
    }
    JsonNode written = planner.status().isChanged() ? write(bundle, planner.status()) : bundle;
    labelled.stream()
        .filter(
            pod -> Owner.of(pod).filter(owner -> owner.uid().equals(Meta.uid(bundle))).isPresent())
        .filter(
            pod ->
                !Meta.isBeingDeleted(pod) && !Meta.name(pod).equals(planner.status().text("pod")))
        .forEach(pod -> Cluster.await(cluster.delete(Resource.PODS, pod, "uid")));
    planner
        .wakeAt()
        .ifPresent(
            time -> queue.addAfter(key, Duration.between(Instant.now(), time).plusMillis(10)));
    return written;
  }

  private static boolean hasPod(JsonNode bundle) {
    return !Json.text(bundle, "status", "pod").isEmpty();
  }

  /** One that was created a moment ago is not in the watch yet. */
  private Optional<JsonNode> podOf(JsonNode bundle) {
    String name = Json.text(bundle, "status", "pod");
    return name.isEmpty()
        ? Optional.empty()
        : pods.get(Meta.namespace(bundle), name)
            .or(
                () ->
                    Cluster.await(
                        cluster.get(Cluster.path(Resource.PODS, Meta.namespace(bundle), name))));
  }

  /** Only the leader writes a status, so an edit to the rest of the object is no reason to fail. */
  private JsonNode write(JsonNode bundle, Status status) {
    JsonNode written =
        Cluster.await(cluster.setStatus(Resource.SOURCE_BUNDLES, bundle, status.json()));
    Phase phase = status.phase();
    if (phase != Phase.of(bundle)
        && Set.of(Phase.Ready, Phase.Failed, Phase.Collected).contains(phase)) {
      LOG.info(
          "SourceBundle {}/{} is {}: {}",
          Meta.namespace(bundle),
          Meta.name(bundle),
          phase,
          status.text("message"));
      metrics
          .counter("podwright.stagings", "outcome", phase.name().toLowerCase(Locale.ROOT))
          .increment();
      events.tell(
          Resource.SOURCE_BUNDLES,
          bundle,
          phase == Phase.Failed ? Events.Type.Warning : Events.Type.Normal,
          phase == Phase.Failed ? status.text("reason") : phase.name(),
          status.text("message"));
    }
    return written;
  }

  private static String pathOf(JsonNode bundle) {
    return Cluster.path(Resource.SOURCE_BUNDLES, Meta.namespace(bundle), Meta.name(bundle));
  }
}

package dev.podwright.nodes.prepull;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Event;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.store.PolicyObject;
import dev.podwright.review.store.PolicyStore;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Pins and pre-pulls CuratedImages, by carrying out what {@link PrepullPlanner} decides. It reads
 * no Node, and no pod that runs, so its work grows with changes and not with the cluster.
 */
public final class PrepullController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(PrepullController.class);
  private static final String NAMESPACE = PrepullSettings.NAMESPACE;

  /** A rollout's many small steps within this time make one write. */
  private static final Duration BATCH_DELAY = Duration.ofSeconds(1);

  private static final Comparator<JsonNode> OLDEST_FIRST =
      Comparator.<JsonNode, String>comparing(
              object -> Json.text(object, "metadata", "creationTimestamp"))
          .thenComparing(Meta::name);

  private sealed interface Key {
    /** By the name of its DaemonSet, which may outlive the CuratedImage. */
    record Image(String daemonSet) implements Key {}

    record AllImages() implements Key {}

    record ImagesWaitingForSlot() implements Key {}

    record ReloadPolicies() implements Key {}
  }

  private final Cluster cluster;
  private final PrepullSettings settings;
  private final PolicyStore policies;
  private final PolicyCompiler compiler =
      new PolicyCompiler(List.of(CompiledCuratedImage.TYPE), ScriptSyntax.UNCHECKED);
  private final EventRecorder events;
  private final WorkQueue<Key> queue;
  private final DigestRefresher refresher;
  private final JsonWatch daemonSets;
  private final JsonWatch pods;
  private final JsonWatch refusals;
  private final JsonWatch limitRanges;

  /** DaemonSets that may exist, though the watch has yet to show them. Each holds a slot. */
  private final Set<String> justCreated = new LinkedHashSet<>();

  private List<Policy> policiesToPass = List.of();

  /**
   * Starts its own watches. Start {@code policies} afterwards, so that it hears of every
   * CuratedImage.
   */
  public PrepullController(
      ControllerContext context,
      PolicyStore policies,
      PrepullSettings settings,
      DigestResolver resolver) {
    Cluster cluster = context.api().cluster();
    EventRecorder events = context.events();
    MeterRegistry metrics = context.metrics();
    this.cluster = cluster;
    this.settings = settings;
    this.policies = policies;
    this.events = events;
    this.daemonSets =
        new JsonWatch(cluster, PrepullDaemonSet.DAEMON_SETS, Meta::name)
            .in(NAMESPACE)
            .selecting(PrepullDaemonSet.LABEL);
    this.pods =
        new JsonWatch(cluster, Resource.PODS, pod -> Meta.label(pod, PrepullDaemonSet.LABEL))
            .in(NAMESPACE)
            .selecting(PrepullDaemonSet.LABEL)
            .where("status.phase!=Running")
            .keeping(FailingPod::trim);
    this.refusals =
        new JsonWatch(cluster, Resource.CORE_EVENTS, Event::subjectName)
            .in(NAMESPACE)
            .where("reason=FailedCreate")
            .keeping(Event::trim);
    this.limitRanges = new JsonWatch(cluster, Resource.LIMIT_RANGES, Meta::name).in(NAMESPACE);
    this.queue = new WorkQueue<>(context.scheduler(), "prepull", this::reconcile);
    this.refresher = new DigestRefresher(resolver, this::enqueueImage, metrics);
    daemonSets.start(this::daemonSetChanged);
    Stream.of(pods, refusals)
        .forEach(watch -> watch.start(name -> enqueueImage(name, BATCH_DELAY)));
    limitRanges.start(name -> queue.addAfter(new Key.AllImages(), BATCH_DELAY));
    policies.onChange(CompiledCuratedImage.TYPE, this::imageChanged);
    policies.onChange(() -> queue.add(new Key.ReloadPolicies()));
    PrepullMetrics.register(metrics, () -> images().toList());
  }

  @Override
  public boolean isSynced() {
    return policies.isSynced()
        && Stream.of(daemonSets, pods, refusals, limitRanges).allMatch(JsonWatch::isSynced);
  }

  @Override
  public void start() {
    policiesToPass = DigestResolver.policiesToPass(policies.policies().orElseThrow());
    queue.start();
  }

  private Stream<JsonNode> images() {
    return policies.stored(CompiledCuratedImage.TYPE).stream().map(PolicyObject::json);
  }

  /**
   * An edit is reconciled at once. A status that was just written must not set off the next write
   * at once.
   */
  private void imageChanged(String name) {
    boolean edited =
        images()
            .filter(image -> Meta.name(image).equals(name))
            .allMatch(RefreshSchedule::isAskedFor);
    enqueueImage(PrepullDaemonSet.nameFor(name), edited ? Duration.ZERO : BATCH_DELAY);
  }

  private void daemonSetChanged(String name) {
    enqueueImage(name, BATCH_DELAY);
    if (daemonSets.withKey(name).isEmpty()) {
      queue.addAfter(new Key.ImagesWaitingForSlot(), BATCH_DELAY);
    }
  }

  /** The name is empty for a pod that is not failing. */
  private void enqueueImage(String daemonSet, Duration delay) {
    if (!daemonSet.isEmpty()) {
      queue.addAfter(new Key.Image(daemonSet), delay);
    }
  }

  private void enqueueOldestFirst(Stream<JsonNode> images) {
    images
        .sorted(OLDEST_FIRST)
        .forEach(image -> enqueueImage(PrepullDaemonSet.nameFor(Meta.name(image)), Duration.ZERO));
  }

  private void reconcile(Key key) {
    if (key instanceof Key.Image image) {
      reconcileImage(image.daemonSet());
    } else if (key instanceof Key.AllImages) {
      enqueueOldestFirst(images());
    } else if (key instanceof Key.ImagesWaitingForSlot) {
      enqueueOldestFirst(images().filter(PrepullPlanner::waitsForSlot));
    } else if (key instanceof Key.ReloadPolicies) {
      List<Policy> current = DigestResolver.policiesToPass(policies.policies().orElseThrow());
      if (!current.equals(policiesToPass)) {
        policiesToPass = current;
        queue.add(new Key.AllImages());
      }
    }
  }

  /**
   * Reads both objects from the API server, so that a stale watch never causes a second write or a
   * deletion.
   */
  private void reconcileImage(String name) {
    Optional<JsonNode> daemonSet =
        Cluster.await(cluster.get(Cluster.path(PrepullDaemonSet.DAEMON_SETS, NAMESPACE, name)));
    if (daemonSet.isEmpty() && justCreated.remove(name)) {
      queue.add(new Key.ImagesWaitingForSlot());
    } else if (!daemonSets.withKey(name).isEmpty()) {
      justCreated.remove(name);
    }
    JsonNode image = readImage(name, daemonSet).orElse(null);
    if (image == null) {
      refresher.forget(name);
      daemonSet
          .filter(orphan -> !Meta.label(orphan, PrepullDaemonSet.LABEL).isEmpty())
          .ifPresent(this::delete);
      return;
    }
    Instant now = Instant.now();
    PolicyCompiler.Result compiled = compiler.compileSaved(image);
    if (!(compiled.policy().orElse(null) instanceof CompiledCuratedImage curated)) {
      Statuses.write(
          cluster,
          PrepullDaemonSet.CURATED_IMAGES,
          image,
          PrepullPlanner.unusable(image, compiled.problems(), now));
      return;
    }
    refresher
        .poll(name, image, curated, policiesToPass, now)
        .map(
            checked ->
                new PrepullPlanner.Observed(
                    image,
                    curated,
                    checked,
                    daemonSet,
                    slotHolders(),
                    pods.withKey(name).stream().map(FailingPod::ofTrimmed).toList(),
                    refusals.withKey(name),
                    limitRanges.all(),
                    now))
        .ifPresent(observed -> apply(name, observed));
  }

  private Optional<JsonNode> readImage(String daemonSetName, Optional<JsonNode> daemonSet) {
    return Stream.concat(
            images().map(Meta::name),
            daemonSet.map(existing -> Meta.annotation(existing, PrepullDaemonSet.OWNER)).stream())
        .filter(name -> !name.isEmpty() && PrepullDaemonSet.nameFor(name).equals(daemonSetName))
        .findFirst()
        .flatMap(
            name ->
                Cluster.await(cluster.get(Cluster.path(PrepullDaemonSet.CURATED_IMAGES, "", name))))
        .filter(image -> !Meta.isBeingDeleted(image));
  }

  private List<String> slotHolders() {
    return Stream.concat(
            daemonSets.all().stream().sorted(OLDEST_FIRST).map(Meta::name), justCreated.stream())
        .distinct()
        .toList();
  }

  private void apply(String name, PrepullPlanner.Observed observed) {
    PrepullPlan plan = PrepullPlanner.plan(observed, settings);
    plan.wakeAt().ifPresent(time -> queue.addAt(new Key.Image(name), time));
    PrepullPlan.Action action = plan.action().orElse(null);
    if (action instanceof PrepullPlan.CreateDaemonSet create) {
      justCreated.add(name);
      plan =
          awaitWrite(
              observed,
              cluster.create(
                  Cluster.path(PrepullDaemonSet.DAEMON_SETS, NAMESPACE), create.wanted()));
    } else if (action instanceof PrepullPlan.UpdateDaemonSet update) {
      plan =
          awaitWrite(
              observed,
              cluster.patch(
                  Cluster.path(PrepullDaemonSet.DAEMON_SETS, NAMESPACE, name),
                  PrepullDaemonSet.patchTo(update.wanted())));
    } else if (action instanceof PrepullPlan.DeleteDaemonSet delete) {
      delete(delete.existing());
    }
    writeStatus(observed.image(), plan);
  }

  /** A refusal is recorded in the status and then thrown, so that the work queue retries. */
  private PrepullPlan awaitWrite(
      PrepullPlanner.Observed observed, CompletableFuture<JsonNode> write) {
    try {
      return PrepullPlanner.planAfterWrite(observed, Cluster.await(write));
    } catch (ApiException e) {
      if (ApiException.statusOf(e) != 409) {
        writeStatus(observed.image(), PrepullPlanner.planAfterRefusal(observed, e.words()));
      }
      throw e;
    }
  }

  private void delete(JsonNode daemonSet) {
    if (!Meta.isBeingDeleted(daemonSet)) {
      Cluster.await(cluster.delete(PrepullDaemonSet.DAEMON_SETS, daemonSet, "uid"));
      LOG.info("Deleted the DaemonSet {}/{}", NAMESPACE, Meta.name(daemonSet));
    }
  }

  private void writeStatus(JsonNode image, PrepullPlan plan) {
    if (Statuses.write(cluster, PrepullDaemonSet.CURATED_IMAGES, image, plan.status())) {
      for (PlannedEvent event : plan.events()) {
        LOG.info("CuratedImage {}: {}", Meta.name(image), Text.printable(event.note()));
        events.record(PrepullDaemonSet.CURATED_IMAGES, image, event);
      }
    }
  }
}

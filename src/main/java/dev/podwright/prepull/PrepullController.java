package dev.podwright.prepull;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.feature.images.CompiledCuratedImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.ClusterPolicies;
import dev.podwright.kube.Watch;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.reconcile.Controller;
import dev.podwright.reconcile.Events;
import dev.podwright.reconcile.Statuses;
import dev.podwright.reconcile.WorkQueue;
import dev.podwright.review.Catalog;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Carries out the planner's decisions. The key is the name of an image's DaemonSet. It reads no
 * Node, and no pod that runs, so its work grows with changes and not with the cluster.
 */
public final class PrepullController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(PrepullController.class);
  private static final String NAMESPACE = PrepullSettings.NAMESPACE;

  /** Keys that no DaemonSet can have. */
  private static final String EVERY_IMAGE = "(every image)";

  private static final String HELD_BACK = "(held back)";
  private static final String POLICIES = "(policies)";

  /** A rollout's many small steps make one write. */
  private static final Duration GATHER = Duration.ofSeconds(1);

  private static final Comparator<JsonNode> OLDEST_FIRST =
      Comparator.<JsonNode, String>comparing(
              object -> Json.text(object, "metadata", "creationTimestamp"))
          .thenComparing(Meta::name);

  private final Cluster cluster;
  private final PrepullSettings settings;
  private final ClusterPolicies policies;
  private final PolicyCompiler compiler = Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED);
  private final Events events;
  private final WorkQueue queue;
  private final Checks checks;
  private final Watch images;
  private final Watch sets;
  private final Watch pods;
  private final Watch refusals;
  private final Watch limitRanges;

  /**
   * DaemonSets that may exist, though the watch has yet to show them. They count against the cap.
   */
  private final Set<String> justCreated = new LinkedHashSet<>();

  private List<Policy> judges = List.of();

  public PrepullController(
      Cluster cluster,
      PrepullSettings settings,
      ClusterPolicies policies,
      Inspector inspector,
      Events events,
      MeterRegistry metrics,
      ScheduledExecutorService thread) {
    this.cluster = cluster;
    this.settings = settings;
    this.policies = policies;
    this.events = events;
    this.images =
        new Watch(
            cluster, PrepullSet.CURATED_IMAGES, image -> PrepullSet.nameFor(Meta.name(image)));
    this.sets =
        new Watch(cluster, PrepullSet.DAEMON_SETS, Meta::name)
            .in(NAMESPACE)
            .selecting(PrepullSet.LABEL);
    this.pods =
        new Watch(cluster, Resource.PODS, pod -> Meta.label(pod, PrepullSet.LABEL))
            .in(NAMESPACE)
            .selecting(PrepullSet.LABEL)
            .where("status.phase!=Running")
            .keeping(Rollout::trim);
    this.refusals =
        new Watch(cluster, Resource.CORE_EVENTS, Events::subject)
            .in(NAMESPACE)
            .where("reason=FailedCreate");
    this.limitRanges =
        new Watch(cluster, Resource.LIMIT_RANGES, range -> EVERY_IMAGE).in(NAMESPACE);
    this.queue = new WorkQueue(thread, this::reconcile);
    this.checks = new Checks(inspector, queue, metrics);
    Consumer<String> soon = key -> queue.addAfter(key, GATHER);
    // A status that was just written must not set off the next write at once.
    images.start(
        key ->
            queue.addAfter(
                key,
                images.withKey(key).stream().allMatch(Schedule::isAskedFor)
                    ? Duration.ZERO
                    : GATHER));
    sets.start(
        key -> {
          soon.accept(key);
          if (sets.withKey(key).isEmpty()) {
            soon.accept(HELD_BACK);
          }
        });
    Stream.of(pods, refusals, limitRanges).forEach(watch -> watch.start(soon));
    policies.onChange(() -> queue.add(POLICIES));
    PrepullMetrics.register(metrics, images::all);
  }

  @Override
  public boolean isSynced() {
    return policies.policies().isPresent()
        && Stream.of(images, sets, pods, refusals, limitRanges).allMatch(Watch::isSynced);
  }

  @Override
  public void start() {
    judges = Inspector.judges(policies.policies().orElseThrow());
    queue.start();
  }

  private void reconcile(String key) {
    switch (key) {
      case "" -> {}
      case POLICIES -> {
        List<Policy> now = Inspector.judges(policies.policies().orElseThrow());
        if (!now.equals(judges)) {
          judges = now;
          queue.add(EVERY_IMAGE);
        }
      }
      case EVERY_IMAGE, HELD_BACK ->
          images.all().stream()
              .filter(
                  image ->
                      key.equals(EVERY_IMAGE)
                          || Json.text(
                                  Statuses.condition(image, PrepullPlanner.PREPULLED), "reason")
                              .equals(Rollout.HELD_BACK))
              .sorted(OLDEST_FIRST)
              .forEach(image -> queue.add(PrepullSet.nameFor(Meta.name(image))));
      default -> reconcileImage(key);
    }
  }

  private void reconcileImage(String key) {
    // Both are read afresh, so that nothing is written twice, or deleted on a watch's word.
    Optional<JsonNode> set =
        Cluster.await(cluster.get(Cluster.path(PrepullSet.DAEMON_SETS, NAMESPACE, key)));
    if ((set.isEmpty() || !sets.withKey(key).isEmpty())
        && justCreated.remove(key)
        && set.isEmpty()) {
      queue.add(HELD_BACK);
    }
    Optional<JsonNode> found =
        images.withKey(key).stream()
            .map(Meta::name)
            .findFirst()
            .or(() -> set.map(existing -> Meta.annotation(existing, PrepullSet.OWNER)))
            .filter(name -> !name.isEmpty() && PrepullSet.nameFor(name).equals(key))
            .flatMap(
                name ->
                    Cluster.await(cluster.get(Cluster.path(PrepullSet.CURATED_IMAGES, "", name))))
            .filter(image -> !Meta.isBeingDeleted(image));
    if (found.isEmpty()) {
      checks.forget(key);
      set.filter(orphan -> !Meta.label(orphan, PrepullSet.LABEL).isEmpty()).ifPresent(this::delete);
      return;
    }
    JsonNode image = found.get();
    PolicyCompiler.Result compiled = compiler.compileSaved(image);
    if (!(compiled.policy().orElse(null) instanceof CompiledCuratedImage curated)) {
      Statuses.write(
          cluster,
          PrepullSet.CURATED_IMAGES,
          image,
          PrepullPlanner.unusable(image, compiled.problems(), Instant.now()));
      return;
    }
    checks
        .standing(key, image, curated, judges, Instant.now())
        .ifPresent(standing -> apply(key, image, curated, standing, set));
  }

  private void apply(
      String key,
      JsonNode image,
      CompiledCuratedImage curated,
      Standing standing,
      Optional<JsonNode> set) {
    List<String> holders =
        Stream.concat(
                sets.all().stream().sorted(OLDEST_FIRST).map(Meta::name), justCreated.stream())
            .distinct()
            .toList();
    Optional<Rollout> none =
        PrepullPlanner.whyNoSet(image, standing, holders, settings.maxImages());
    if (none.isPresent()) {
      set.ifPresent(this::delete);
      report(image, standing, none.get());
      return;
    }
    ObjectNode wanted =
        new PrepullSet(
                settings.helper(), image, curated.spec(), standing.pinned(), limitRanges.all())
            .build();
    JsonNode written;
    try {
      if (set.isEmpty()) {
        justCreated.add(key);
        written =
            Cluster.await(cluster.create(Cluster.path(PrepullSet.DAEMON_SETS, NAMESPACE), wanted));
      } else {
        written =
            PrepullSet.isCurrent(set.get(), wanted)
                ? set.get()
                : Cluster.await(
                    cluster.patch(
                        Cluster.path(PrepullSet.DAEMON_SETS, NAMESPACE, key),
                        PrepullSet.patchTo(wanted)));
      }
    } catch (ApiException e) {
      // Pods are pinned all the same.
      if (ApiException.statusOf(e) != 409) {
        report(
            image,
            standing,
            Rollout.without(
                "DaemonSetRefused",
                "The DaemonSet cannot be written: " + Text.cut(e.words(), 800)));
      }
      throw e;
    }
    report(
        image,
        standing,
        Rollout.of(
            written, pods.withKey(key), refusals.withKey(key), image.at("/status/failingNodes")));
  }

  private void delete(JsonNode set) {
    if (!Meta.isBeingDeleted(set)) {
      Cluster.await(cluster.delete(PrepullSet.DAEMON_SETS, set, "uid"));
      LOG.info("Deleted the DaemonSet {}/{}", NAMESPACE, Meta.name(set));
    }
  }

  private void report(JsonNode image, Standing standing, Rollout rollout) {
    if (!Statuses.write(
        cluster,
        PrepullSet.CURATED_IMAGES,
        image,
        PrepullPlanner.status(image, standing, rollout, Instant.now()))) {
      return;
    }
    Standing before = Standing.of(image);
    if (standing.hasDigest() && !standing.digest().equals(before.digest())) {
      tell(
          image,
          Events.Type.Normal,
          "Pinned",
          "Pods now get "
              + standing.pinned()
              + (before.hasDigest() ? ", in place of " + before.digest() : "")
              + ".");
    }
    if (!standing.passed() && !standing.equals(before)) {
      tell(
          image,
          Events.Type.Warning,
          standing.reason(),
          standing.message()
              + (standing.hasDigest()
                  ? " " + standing.digest() + " stays in force."
                  : " Pods are not pinned."));
    }
    if (!rollout
        .message()
        .equals(Json.text(Statuses.condition(image, PrepullPlanner.PREPULLED), "message"))) {
      if (rollout.isTrouble()) {
        tell(image, Events.Type.Warning, rollout.reason(), rollout.message());
      } else if (rollout.reason().equals(Rollout.DONE)) {
        tell(
            image,
            Events.Type.Normal,
            Rollout.DONE,
            Text.count(rollout.ready(), "node has ", "nodes have ") + standing.digest() + ".");
      }
    }
  }

  private void tell(JsonNode image, Events.Type type, String reason, String note) {
    LOG.info("CuratedImage {}: {}", Meta.name(image), Text.printable(note));
    events.tell(PrepullSet.CURATED_IMAGES, image, type, reason, note);
  }
}

package dev.podwright.bundles.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.bundles.controller.StagingPlan.CreatePod;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Scope;
import dev.podwright.k8s.client.Watch;
import dev.podwright.k8s.client.Watches;
import dev.podwright.k8s.reconcile.Attempts;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.PlannedEvent;
import dev.podwright.k8s.reconcile.WorkQueue;
import io.micrometer.core.instrument.Counter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Stages SourceBundles on their claims, by carrying out what {@link StagingPlanner} decides, and
 * then lets {@link GateApplier} release the pods that wait.
 */
public final class StagingController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(StagingController.class);

  /** Enough of a SourceBundle to find it. The resourceVersion makes every change count as one. */
  private record Listed(
      DigestKey key, String name, String digest, String resourceVersion, boolean hasPod) {
    static Listed of(JsonNode json) {
      StoredBundle bundle = StoredBundle.of(json);
      return new Listed(
          new DigestKey(bundle.namespace(), bundle.file().labelValue()),
          bundle.ref().name(),
          bundle.file().digest(),
          bundle.resourceVersion(),
          bundle.podName().isPresent());
    }
  }

  private final ControllerContext context;
  private final StagingSettings settings;
  private final StagingPodCreator podCreator;
  private final GateApplier gates;
  private final WorkloadSearch workloads;
  private final WorkQueue<DigestKey> queue;
  private final Watch<Listed> bundles;
  private final Watch<StagingPod> stagingPods;
  private final Watch<ConsumerPod> consumers;
  private final Watch<Listed>.Index<String> bundlesByNamespace;
  private final Watch<Listed>.Index<DigestKey> bundlesByKey;
  private final Watch<StagingPod>.Index<DigestKey> stagingPodsByKey;
  private final Watch<ConsumerPod>.Index<DigestKey> consumersByKey;

  /** When this replica became the leader. */
  private volatile Instant watchedSince = Instant.EPOCH;

  public StagingController(ControllerContext context, StagingSettings settings) {
    this.context = context;
    this.settings = settings;
    podCreator = new StagingPodCreator(context, settings);
    gates = new GateApplier(context, settings.kinds());
    workloads = new WorkloadSearch(context, settings.kinds());
    queue = new WorkQueue<>(context.scheduler(), "staging", DigestKey::namespace, this::reconcile);
    Stream.of(Phase.Ready, Phase.Failed, Phase.Collected).forEach(this::stagings);

    Watches watches = context.watches();
    Scope labelled = Scope.all(Resource.PODS).labelled(BundleRef.LABEL);
    bundles = watches.of(Scope.all(Resource.SOURCE_BUNDLES), Listed::of);
    stagingPods =
        watches.ofSome(
            labelled, pod -> Optional.of(pod).filter(StagingPod::isStagingPod).map(StagingPod::of));
    consumers = watches.ofSome(labelled, ConsumerPod::of);
    bundlesByNamespace = bundles.indexBy(bundle -> bundle.key().namespace());
    bundlesByKey = bundles.indexBy(Listed::key);
    stagingPodsByKey = stagingPods.indexBy(StagingPod::key);
    consumersByKey = consumers.indexBy(ConsumerPod::key);
    bundles.onChange(bundle -> queue.add(bundle.key())).start();
    stagingPods.onChange(pod -> queue.add(pod.key())).start();
    consumers.onChange(pod -> queue.add(pod.key())).start();
  }

  @Override
  public boolean isSynced() {
    return bundles.isSynced() && stagingPods.isSynced() && consumers.isSynced();
  }

  @Override
  public void start() {
    watchedSince = context.now();
    queue.start();
  }

  private void reconcile(DigestKey key) {
    // Not from the watch: a plan made on a stale status would start a pod a second time.
    List<StoredBundle> current = new ArrayList<>();
    for (Listed listed : bundlesByKey.get(key)) {
      context
          .api()
          .get(Resource.SOURCE_BUNDLES, key.namespace(), listed.name())
          .filter(found -> !Meta.isBeingDeleted(found))
          .ifPresent(found -> current.add(StoredBundle.of(found)));
    }
    List<ConsumerPod> pods = consumersByKey.get(key);
    var attempts = new Attempts();
    // Each plan sees the statuses that the earlier ones wrote.
    for (int i = 0; i < current.size(); i++) {
      int index = i;
      attempts.run(
          () -> current.set(index, apply(key, observe(current.get(index), current, pods))));
    }
    attempts.run(() -> gates.reconcile(key, current, pods));
    attempts.finish();
  }

  private Observed observe(
      StoredBundle bundle, List<StoredBundle> sameDigest, List<ConsumerPod> pods) {
    return new Observed(
        bundle,
        bundle.podName().flatMap(name -> findStagingPod(bundle.namespace(), name)),
        pods.stream().filter(pod -> pod.uses(bundle.file())).toList(),
        sameDigest.stream()
            .filter(other -> !other.ref().equals(bundle.ref()))
            .filter(other -> other.file().isSameFile(bundle.file()))
            .toList(),
        new LiveQueries(bundle),
        watchedSince,
        context.now());
  }

  /** A pod that was created a moment ago is not in the watch yet. */
  private Optional<StagingPod> findStagingPod(String namespace, String name) {
    return stagingPods
        .get(namespace, name)
        .or(() -> context.api().get(Resource.PODS, namespace, name).map(StagingPod::of));
  }

  /** Returns the SourceBundle with its new status. */
  private StoredBundle apply(DigestKey key, Observed observed) {
    StoredBundle bundle = observed.bundle();
    StagingPlan plan = act(observed, StagingPlanner.plan(observed, settings));
    StoredBundle updated = bundle.withStatus(plan.status());
    if (context
        .statuses()
        .write(Resource.SOURCE_BUNDLES, bundle.ref(), bundle.status(), plan.status())) {
      plan.event().ifPresent(event -> announce(updated, event));
    }
    stagingPodsByKey.get(key).stream()
        .filter(pod -> pod.isLeftOverFrom(updated))
        .forEach(pod -> context.api().delete(Resource.PODS, pod.ref()));
    plan.wakeAt().ifPresent(time -> queue.addAt(key, time));
    return updated;
  }

  /** Carries out the plan's action. Returns another plan if the API server refuses the pod. */
  private StagingPlan act(Observed observed, StagingPlan plan) {
    StoredBundle bundle = observed.bundle();
    StagingPlan.Action action = plan.action().orElse(null);
    if (action instanceof CreatePod create) {
      return podCreator
          .create(bundle, create)
          .map(refusal -> StagingPlanner.planAfterRefusal(observed, settings, create, refusal))
          .orElse(plan);
    }
    if (action instanceof StagingPlan.DeleteBundle) {
      context
          .api()
          .deleteIfUnchanged(Resource.SOURCE_BUNDLES, bundle.ref(), bundle.resourceVersion());
    }
    return plan;
  }

  private void announce(StoredBundle bundle, PlannedEvent event) {
    LOG.info("SourceBundle {} is {}: {}", bundle.ref(), bundle.phase(), event.note());
    stagings(bundle.phase()).increment();
    context.events().record(Resource.SOURCE_BUNDLES, bundle.ref(), event);
  }

  private Counter stagings(Phase outcome) {
    return context
        .metrics()
        .counter("podwright.stagings", "outcome", outcome.name().toLowerCase(Locale.ROOT));
  }

  private final class LiveQueries implements Observed.Queries {
    private final StoredBundle bundle;

    LiveQueries(StoredBundle bundle) {
      this.bundle = bundle;
    }

    @Override
    public boolean isNamedByWorkload() {
      return workloads.anyNames(
          bundle, () -> inNamespace().flatMap(other -> Stream.of(other.name(), other.digest())));
    }

    @Override
    public long stagingPodsInNamespace() {
      return inNamespace().filter(Listed::hasPod).count();
    }

    @Override
    public boolean mayCreatePods() {
      return podCreator.mayCreatePodsIn(bundle.namespace());
    }

    @Override
    public boolean claimExists() {
      return podCreator.claimOf(bundle).isPresent();
    }

    private Stream<Listed> inNamespace() {
      return bundlesByNamespace.get(bundle.namespace()).stream();
    }
  }
}

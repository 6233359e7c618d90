package dev.podwright.review.store;

import dev.podwright.base.text.Text;
import dev.podwright.injection.HelperImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Watch;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.PolicyType;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Watches the cluster's policy objects and compiles them, for the webhook, the proxy, the
 * controllers and the node agent.
 */
public final class ClusterPolicies {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterPolicies.class);

  /**
   * One policy object.
   *
   * @param policy what is in force for it; empty when its spec is invalid and no earlier one stands
   *     in
   */
  public record Stored(JsonNode object, Optional<Policy> policy) {}

  private record Entry(PolicyType<?> type, JsonNode object, SavedPolicy saved) {}

  private record Listener(PolicyType<?> type, Consumer<String> changed) {}

  private final Cluster cluster;
  private final PolicyCompiler compiler;
  private final Optional<PolicyStatusWriter> statuses;
  private final Executor worker;
  private final Map<PolicyType<?>, Watch> watches = new LinkedHashMap<>();
  private final Optional<WatchedNamespacedPolicies> namespaced;
  private final List<Runnable> setListeners = new CopyOnWriteArrayList<>();
  private final List<Listener> objectListeners = new CopyOnWriteArrayList<>();
  private final AtomicBoolean refreshIsQueued = new AtomicBoolean();

  private volatile Map<String, Entry> byUid = Map.of();
  private volatile @Nullable Policies policies;

  /**
   * Watches the kinds that take part in a review.
   *
   * @param helper when it is given, the policies' statuses are written too
   * @param worker must run one task at a time
   */
  public ClusterPolicies(
      Cluster cluster, PolicyCompiler compiler, @Nullable HelperImage helper, Executor worker) {
    this(
        cluster,
        compiler,
        ClusterPolicies::takesPartInReviews,
        () -> Optional.ofNullable(helper).map(image -> new PolicyStatusWriter(cluster, image)),
        worker);
  }

  private ClusterPolicies(
      Cluster cluster,
      PolicyCompiler compiler,
      Predicate<PolicyType<?>> watched,
      Supplier<Optional<PolicyStatusWriter>> newStatusWriter,
      Executor worker) {
    this.cluster = cluster;
    this.compiler = compiler;
    this.statuses = newStatusWriter.get();
    this.worker = worker;
    compiler.types().stream()
        .filter(watched.and(type -> !isNamespaced(type)))
        .forEach(type -> watches.put(type, watchOf(cluster, type)));
    this.namespaced =
        compiler.types().stream()
            .filter(watched.and(ClusterPolicies::isNamespaced))
            .map(type -> new WatchedNamespacedPolicies(cluster, type, compiler, newStatusWriter))
            .reduce(
                (one, another) -> {
                  throw new IllegalArgumentException("Only one kind can be namespaced.");
                });
  }

  /** Watches the kinds that take part in a review, and writes no status. */
  public static ClusterPolicies readOnly(
      Cluster cluster, PolicyCompiler compiler, Executor worker) {
    return new ClusterPolicies(cluster, compiler, null, worker);
  }

  /** Watches all of the platform's kinds, those about nodes too, and writes no status. */
  public static ClusterPolicies ofAllKinds(
      Cluster cluster, PolicyCompiler compiler, Executor worker) {
    return new ClusterPolicies(
        cluster, compiler, type -> !isNamespaced(type), Optional::empty, worker);
  }

  /** Lists the policies in force once, without a watch. Blocks. */
  public static List<Policy> list(Cluster cluster, PolicyCompiler compiler) {
    return compiler.types().stream()
        .flatMap(type -> listObjects(cluster, type).stream())
        .flatMap(object -> SavedPolicy.of((ObjectNode) object, null, compiler).inForce().stream())
        .toList();
  }

  /** Someone who may read the platform's policies need not be allowed to read the teams'. */
  private static List<JsonNode> listObjects(Cluster cluster, PolicyType<?> type) {
    try {
      return Cluster.await(cluster.list(Cluster.path(type.resource(), ""), any -> true));
    } catch (ApiException e) {
      if (isNamespaced(type) && ApiException.statusOf(e) == 403) {
        return List.of();
      }
      throw e;
    }
  }

  /** {@code listener} runs after each change to {@link #policies()}. It must not block. */
  public void onChange(Runnable listener) {
    setListeners.add(listener);
  }

  /**
   * {@code changed} gets the name of each object of this kind that is added, changed or deleted,
   * once {@link #stored} shows that. It must not block.
   */
  public void onChange(PolicyType<?> type, Consumer<String> changed) {
    objectListeners.add(new Listener(type, changed));
  }

  /** Exports the generation of each policy, which shows whether a replica has an edit yet. */
  public ClusterPolicies reportingTo(MeterRegistry metrics) {
    MultiGauge generations =
        MultiGauge.builder("podwright.policy.generation")
            .description("The generation of each cluster-wide policy that this replica has loaded")
            .register(metrics);
    onChange(
        () ->
            generations.register(
                byUid.values().stream()
                    .map(
                        entry ->
                            MultiGauge.Row.of(
                                Tags.of(
                                    "kind", entry.type().kind(), "name", Meta.name(entry.object())),
                                entry.saved().generation()))
                    .toList(),
                /* overwrite= */ true));
    return this;
  }

  /** A listener that is added after this call may miss the first objects. */
  public void start() {
    worker.execute(
        () -> watches.keySet().forEach(type -> PolicyWarmUp.run(cluster, compiler, type)));
    watches
        .values()
        .forEach(watch -> watch.start(name -> refreshSoon()).whenSynced(this::refreshSoon));
    namespaced.ifPresent(WatchedNamespacedPolicies::start);
  }

  /**
   * The policies for reviews. Empty until every kind has been listed: "not loaded" must never read
   * as "no policy".
   */
  public Optional<Policies> policies() {
    return Optional.ofNullable(policies);
  }

  public boolean isSynced() {
    return policies != null;
  }

  /** The objects of one kind, in order of name. Those about nodes come without their status. */
  public List<Stored> stored(PolicyType<?> type) {
    return byUid.values().stream()
        .filter(entry -> entry.type().equals(type))
        .map(entry -> new Stored(entry.object(), entry.saved().inForce()))
        .sorted(Comparator.comparing(stored -> Meta.name(stored.object())))
        .toList();
  }

  /** The policies in force of one kind, in order of name. */
  public <P extends Policy> List<P> inForce(PolicyType<?> type, Class<P> compiled) {
    return stored(type).stream()
        .flatMap(stored -> stored.policy().stream())
        .map(compiled::cast)
        .toList();
  }

  /** Tries again any status that could not be written, or that time has changed. */
  public void refreshStatuses() {
    refreshSoon();
    namespaced.ifPresent(WatchedNamespacedPolicies::refreshSoon);
  }

  private void refreshSoon() {
    if (watches.values().stream().allMatch(Watch::isSynced)
        && refreshIsQueued.compareAndSet(false, true)) {
      worker.execute(this::refresh);
    }
  }

  private static boolean takesPartInReviews(PolicyType<?> type) {
    return !type.has(PolicyType.Trait.ABOUT_NODES);
  }

  private static boolean isNamespaced(PolicyType<?> type) {
    return type.has(PolicyType.Trait.NAMESPACED);
  }

  private static Watch watchOf(Cluster cluster, PolicyType<?> type) {
    return new Watch(cluster, type.resource(), Meta::name)
        .keeping(
            object -> {
              object.setAll(type.resource().newObject());
              return takesPartInReviews(type) ? object : Watch.specOnly(object);
            });
  }

  private void refresh() {
    refreshIsQueued.set(false);
    Map<String, Entry> before = byUid;
    Map<String, Entry> after = new HashMap<>();
    watches.forEach(
        (type, watch) ->
            watch
                .all()
                .forEach(
                    object ->
                        after.put(
                            Meta.uid(object),
                            compile(type, (ObjectNode) object, before.get(Meta.uid(object))))));
    byUid = after;
    Map<String, SavedPolicy> forReviews = forReviews(after);
    if (policies == null || !forReviews.equals(forReviews(before))) {
      publish(forReviews.values());
    }
    tellOfChanges(before, after);
    statuses.ifPresent(writer -> writeStatuses(writer, after));
  }

  private Entry compile(PolicyType<?> type, ObjectNode object, @Nullable Entry earlier) {
    if (earlier != null && earlier.object().equals(object)) {
      return earlier;
    }
    if (type.has(PolicyType.Trait.HAS_CONTROLLER)) {
      // It may be compiled from its status, which changes within a generation.
      return new Entry(type, object, SavedPolicy.of(object, null, compiler));
    }
    SavedPolicy previous = earlier == null ? null : earlier.saved();
    SavedPolicy saved = SavedPolicy.of(object, previous, compiler);
    if (!saved.equals(previous) && !saved.problems().isEmpty()) {
      LOG.error("{}/{} cannot be used: {}", type.kind(), Meta.name(object), saved.problems());
    }
    return new Entry(type, object, saved);
  }

  private static Map<String, SavedPolicy> forReviews(Map<String, Entry> entries) {
    return entries.entrySet().stream()
        .filter(entry -> takesPartInReviews(entry.getValue().type()))
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().saved()));
  }

  private void publish(Collection<SavedPolicy> saved) {
    Policies loaded =
        Policies.of(saved.stream().flatMap(policy -> policy.inForce().stream()).toList());
    policies = namespaced.map(loaded::with).orElse(loaded);
    if (watches.keySet().stream().anyMatch(ClusterPolicies::takesPartInReviews)) {
      LOG.info("{} in force", Text.count(loaded.all().size(), "policy is", "policies are"));
    }
    setListeners.forEach(Runnable::run);
  }

  private void tellOfChanges(Map<String, Entry> before, Map<String, Entry> after) {
    for (Listener listener : objectListeners) {
      Stream.concat(before.entrySet().stream(), after.entrySet().stream())
          .filter(
              entry ->
                  entry.getValue().type().equals(listener.type())
                      && !Objects.equals(before.get(entry.getKey()), after.get(entry.getKey())))
          .map(entry -> Meta.name(entry.getValue().object()))
          .distinct()
          .forEach(listener.changed());
    }
  }

  private static void writeStatuses(PolicyStatusWriter writer, Map<String, Entry> entries) {
    writer.forgetAllBut(entries.keySet());
    Set<String> ids =
        entries.values().stream()
            .map(entry -> entry.type().kind() + "/" + Meta.name(entry.object()))
            .collect(Collectors.toSet());
    entries.values().stream()
        .filter(entry -> !entry.type().has(PolicyType.Trait.HAS_CONTROLLER))
        .forEach(
            entry ->
                writer.update(entry.type(), entry.object(), entry.saved(), ids, Instant.now()));
  }
}

package dev.podwright.review.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Watch;
import dev.podwright.policy.NamespacedPolicies;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.PolicyType;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Watches and compiles one kind of policy that teams keep in their namespaces. It has its own watch
 * and threads, and a namespace uses one thread at a time. So no team delays the platform's
 * policies, or another team's.
 */
final class WatchedNamespacedPolicies implements NamespacedPolicies {
  /** In a trimmed object, in place of its spec: why that was dropped. */
  private static final String TOO_LARGE = "tooLarge";

  private static final int THREADS = 4;
  private static final int MAX_STATUS_BYTES = 2 * MAX_SPEC_BYTES;

  private static final Comparator<JsonNode> OLDEST_FIRST =
      Comparator.<JsonNode, String>comparing(
              object -> Json.text(object, "metadata", "creationTimestamp"))
          .thenComparing(Meta::name);

  /** One namespace's objects, by UID, and those that are in force. */
  private record Loaded(
      Map<String, SavedPolicy> saved,
      List<Policy> inForce,
      Optional<PolicyStatusWriter> statuses) {}

  private final PolicyType<?> type;
  private final PolicyCompiler compiler;
  private final Supplier<Optional<PolicyStatusWriter>> newStatusWriter;
  private final Watch watch;
  private final Map<String, Loaded> byNamespace = new ConcurrentHashMap<>();

  /** The namespaces that are queued or being loaded, and whether each has changed since. */
  private final Map<String, Boolean> busy = new ConcurrentHashMap<>();

  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("namespace-policies", /* daemon= */ true));

  WatchedNamespacedPolicies(
      Cluster cluster,
      PolicyType<?> type,
      PolicyCompiler compiler,
      Supplier<Optional<PolicyStatusWriter>> newStatusWriter) {
    this.type = type;
    this.compiler = compiler;
    this.newStatusWriter = newStatusWriter;
    this.watch =
        new Watch(cluster, type.resource(), Meta::namespace)
            .keeping(WatchedNamespacedPolicies::trim)
            .emptyWithoutCrd();
    threads.allowCoreThreadTimeOut(true);
  }

  void start() {
    watch.start(this::loadSoon);
  }

  /** Tries again any status that could not be written. */
  void refreshSoon() {
    byNamespace.forEach(
        (namespace, loaded) -> {
          if (loaded
              .statuses()
              .filter(writer -> !writer.hasWritten(loaded.saved().keySet()))
              .isPresent()) {
            loadSoon(namespace);
          }
        });
  }

  @Override
  public List<Policy> in(String namespace, Function<Resource, List<JsonNode>> lookUp) {
    if (!watch.isSynced()) {
      return confirmed(lookUp.apply(type.resource()));
    }
    Loaded loaded = byNamespace.get(namespace);
    return loaded == null ? confirmed(watch.withKey(namespace)) : loaded.inForce();
  }

  @Override
  public int countIn(String namespace) {
    return watch.withKey(namespace).size();
  }

  /** What some replica has found usable before. It runs in a review, so it starts no shell. */
  private List<Policy> confirmed(List<JsonNode> objects) {
    return objects.isEmpty()
        ? List.of()
        : objects.stream()
            .sorted(OLDEST_FIRST)
            .limit(MAX_IN_NAMESPACE)
            .map(object -> ((ObjectNode) object).deepCopy().setAll(type.resource().newObject()))
            .flatMap(object -> SavedPolicy.lastUsable(object, compiler.trustingScripts()).stream())
            .sorted(Policies.ORDER)
            .toList();
  }

  /** A team can write 1.5 MiB into an object, and every replica holds them all. */
  private static ObjectNode trim(ObjectNode object) {
    Edits.objectAt(object, "metadata")
        .retain("name", "namespace", "uid", "generation", "creationTimestamp", "resourceVersion");
    NamespacedPolicies.tooLarge(object.path("spec"))
        .ifPresent(problem -> object.put(TOO_LARGE, problem.message()).remove("spec"));
    Edits.objectAt(object, "status").retain("observedGeneration", "conditions", "lastUsableSpec");
    return Json.bytes(object.path("status")).length > MAX_STATUS_BYTES
        ? object.without("status")
        : object;
  }

  private void loadSoon(String namespace) {
    if (busy.put(namespace, true) == null) {
      threads.execute(() -> takeTurn(namespace));
    }
  }

  private void takeTurn(String namespace) {
    busy.put(namespace, false);
    try {
      load(namespace);
    } finally {
      if (!busy.remove(namespace, false)) {
        threads.execute(() -> takeTurn(namespace));
      }
    }
  }

  private void load(String namespace) {
    List<JsonNode> objects = watch.withKey(namespace).stream().sorted(OLDEST_FIRST).toList();
    if (objects.isEmpty()) {
      byNamespace.remove(namespace);
      return;
    }
    Loaded before =
        requireNonNullElseGet(
            byNamespace.get(namespace),
            () -> new Loaded(Map.of(), List.of(), newStatusWriter.get()));
    Map<String, SavedPolicy> saved = new HashMap<>();
    for (JsonNode object : objects) {
      saved.put(
          Meta.uid(object),
          saved.size() < MAX_IN_NAMESPACE
              ? compile((ObjectNode) object, before.saved().get(Meta.uid(object)))
              : SavedPolicy.refused(object, NamespacedPolicies.tooMany(type.kind())));
    }
    List<Policy> inForce =
        saved.values().stream()
            .flatMap(policy -> policy.inForce().stream())
            .sorted(Policies.ORDER)
            .toList();
    byNamespace.put(namespace, new Loaded(saved, inForce, before.statuses()));
    before
        .statuses()
        .ifPresent(
            writer -> {
              writer.forgetAllBut(saved.keySet());
              for (JsonNode object : objects) {
                writer.update(
                    type,
                    object,
                    requireNonNull(saved.get(Meta.uid(object))),
                    Set.of(),
                    Instant.now());
              }
            });
  }

  private SavedPolicy compile(ObjectNode object, @Nullable SavedPolicy earlier) {
    if (object.has(TOO_LARGE)) {
      return SavedPolicy.refused(object, new Problem("spec", Json.text(object, TOO_LARGE)));
    }
    // Checking a thousand scripts again would take a replica many seconds after each start.
    boolean wasChecked =
        object.path("spec").toString().equals(Json.text(object, "status", "lastUsableSpec"));
    boolean wasLeftOut =
        earlier != null && earlier.problems().contains(NamespacedPolicies.tooMany(type.kind()));
    return SavedPolicy.of(
        object, wasLeftOut ? null : earlier, wasChecked ? compiler.trustingScripts() : compiler);
  }
}

package dev.podwright.kube;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.injection.HelperImage;
import dev.podwright.k8s.Meta;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.PolicyType;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.WatchEvent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Follows the cluster's policy objects. In the webhook, it also keeps their status. */
public final class ClusterPolicies {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterPolicies.class);

  private final Cluster cluster;
  private final PolicyCompiler compiler;
  private final @Nullable HelperImage helper;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final Executor worker;

  private final Map<PolicyType<?>, Watch> watches = new LinkedHashMap<>();

  private final AtomicBoolean refreshIsQueued = new AtomicBoolean();

  /** What a status depends on. */
  private record Edition(long generation, boolean expired) {}

  /** The edition whose status is settled, by UID. Replicas that disagree then do not take turns. */
  private final Map<String, Edition> reported = new ConcurrentHashMap<>();

  private Map<String, SavedPolicy> savedByUid = Map.of();
  private Map<String, String> versionsByUid = Map.of();

  private volatile @Nullable Policies policies;

  /** {@code worker} must run one task at a time. */
  public ClusterPolicies(
      Cluster cluster, PolicyCompiler compiler, @Nullable HelperImage helper, Executor worker) {
    this.cluster = cluster;
    this.compiler = compiler;
    this.helper = helper;
    this.worker = worker;
    for (PolicyType<?> kind :
        compiler.types().stream()
            .filter(type -> !type.has(PolicyType.Trait.ABOUT_NODES))
            .toList()) {
      watches.put(
          kind,
          new Watch(cluster, kind.resource(), Meta::name)
              .keeping(object -> object.setAll(kind.resource().newObject())));
    }
  }

  /** One that writes no status. */
  public static ClusterPolicies readOnly(
      Cluster cluster, PolicyCompiler compiler, Executor worker) {
    return new ClusterPolicies(cluster, compiler, null, worker);
  }

  /** The policies that are in force now, for a command that does not stay. Blocks. */
  public static List<Policy> list(Cluster cluster, PolicyCompiler compiler) {
    return compiler.types().stream()
        .flatMap(
            kind ->
                Cluster.await(cluster.list(Cluster.path(kind.resource(), ""), any -> true))
                    .stream())
        .flatMap(object -> SavedPolicy.of((ObjectNode) object, null, compiler).inForce().stream())
        .toList();
  }

  /** {@code listener} runs after each change to {@link #policies()}. It must not block. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  public void start() {
    worker.execute(this::warmUp);
    watches
        .values()
        .forEach(watch -> watch.start(name -> refreshSoon()).whenSynced(this::refreshSoon));
  }

  /**
   * Takes a made-up policy down the path of a real one. On a cold path, the cluster's first policy
   * would come into force only after the next kubectl command had passed without it.
   */
  private void warmUp() {
    for (PolicyType<?> kind : compiler.types()) {
      ObjectNode object = kind.resource().newObject();
      ObjectNode metadata =
          object.putObject("metadata").put("name", "warm-up").put("generation", 1);
      metadata.putArray("managedFields").addObject().putObject("fieldsV1").putObject("f:spec");
      object.set(
          "spec",
          Json.MAPPER.readTree(
              switch (kind.kind()) {
                case "ImagePolicy" ->
                    "{\"mode\":\"Enforce\",\"rewrite\":[{\"from\":\"a.io\",\"to\":\"b.io\"}]}";
                case "StartupHook" -> "{\"mode\":\"Enforce\",\"script\":\":\"}";
                case "PodDefaults" -> "{\"podConfig\":{\"spec\":{\"hostname\":\"a\"}}}";
                default -> "{}";
              }));
      var serialization = cluster.client().getKubernetesSerialization();
      WatchEvent event =
          serialization.unmarshal(
              Json.object().put("type", "ADDED").set("object", object).toString(),
              WatchEvent.class);
      SavedPolicy.of(
          Watch.toJson(
              cluster,
              serialization.convertValue(event.getObject(), GenericKubernetesResource.class)),
          null,
          compiler);
    }
  }

  /** Empty until every kind has been listed: "not loaded" must never read as "no policy". */
  public Optional<Policies> policies() {
    return Optional.ofNullable(policies);
  }

  /** Also tries again any status that could not be written. */
  public void refreshSoon() {
    if (watches.values().stream().allMatch(Watch::isSynced)
        && refreshIsQueued.compareAndSet(false, true)) {
      worker.execute(this::refresh);
    }
  }

  private void refresh() {
    refreshIsQueued.set(false);
    Map<String, SavedPolicy> saved = new HashMap<>();
    Map<String, String> versions = new HashMap<>();
    List<Runnable> reports = new ArrayList<>();
    for (PolicyType<?> kind : watches.keySet()) {
      for (JsonNode found : requireNonNull(watches.get(kind)).all()) {
        var object = (ObjectNode) found;
        String uid = Meta.uid(object);
        SavedPolicy earlier = savedByUid.get(uid);
        if (kind.has(PolicyType.Trait.HAS_CONTROLLER)) {
          // What it pins is in its status, which changes within a generation.
          String version = Json.text(object, "metadata", "resourceVersion");
          versions.put(uid, version);
          saved.put(
              uid,
              earlier != null && version.equals(versionsByUid.get(uid))
                  ? earlier
                  : SavedPolicy.of(object, null, compiler));
          continue;
        }
        SavedPolicy policy = SavedPolicy.of(object, earlier, compiler);
        saved.put(uid, policy);
        if (!policy.equals(earlier) && !policy.problems().isEmpty()) {
          LOG.error("{}/{} cannot be used: {}", kind.kind(), Meta.name(object), policy.problems());
        }
        if (!new Edition(policy.generation(), policy.hasExpired(Instant.now()))
            .equals(reported.get(uid))) {
          reports.add(() -> report(kind, object, policy));
        }
      }
    }
    if (policies == null || !saved.equals(savedByUid)) {
      Policies loaded =
          Policies.of(
              saved.values().stream().flatMap(policy -> policy.inForce().stream()).toList());
      policies = loaded;
      LOG.info("{} in force", Text.count(loaded.all().size(), "policy is", "policies are"));
      listeners.forEach(Runnable::run);
    }
    savedByUid = saved;
    versionsByUid = versions;
    reported.keySet().retainAll(saved.keySet());
    reports.forEach(Runnable::run);
  }

  private void report(PolicyType<?> kind, ObjectNode object, SavedPolicy policy) {
    String uid = Json.text(object, "metadata", "uid");
    String name = Json.text(object, "metadata", "name");
    reported.put(uid, new Edition(policy.generation(), policy.hasExpired(Instant.now())));
    if (helper == null) {
      return;
    }
    JsonNode status = policy.status(object.path("status"), helper, Instant.now());
    if (status.equals(object.path("status"))) {
      return;
    }
    ObjectNode patch = Json.object().set("status", status);
    patch
        .putObject("metadata")
        .put("resourceVersion", Json.text(object, "metadata", "resourceVersion"));
    var unused =
        cluster
            .patch(Cluster.path(kind.resource(), "", name, "status"), patch)
            .whenComplete(
                (written, error) -> {
                  if (error != null) {
                    reported.remove(uid);
                    // A conflict is usually another replica that wrote the same.
                    if (!Set.of(404, 409).contains(ApiException.statusOf(error))) {
                      LOG.warn(
                          "Cannot write the status of {}/{}: {}",
                          kind.kind(),
                          name,
                          Text.reason(error));
                    }
                  }
                });
  }
}

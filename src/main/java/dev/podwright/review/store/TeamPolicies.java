package dev.podwright.review.store;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Scope;
import dev.podwright.k8s.client.Watch;
import dev.podwright.k8s.client.Watches;
import dev.podwright.policy.NamespacedPolicies;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.PolicyType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The kind of policy that teams keep in their namespaces, and the limits on each team. */
final class TeamPolicies implements NamespacedPolicies {
  private static final int MAX_STATUS_BYTES = 2 * MAX_SPEC_BYTES;
  private static final Comparator<JsonNode> OLDEST_FIRST =
      Comparator.comparing(Meta::created).thenComparing(Meta::name);

  /**
   * What is kept of one object. A team can write 1.5 MiB into each, and every replica holds all.
   *
   * @param tooLarge present when its spec was dropped
   */
  private record Kept(ObjectNode json, Optional<Problem> tooLarge) {
    static Kept of(JsonNode object) {
      ObjectNode json = (ObjectNode) object.deepCopy();
      Edits.objectAt(json, "metadata")
          .retain("name", "namespace", "uid", "generation", "creationTimestamp", "resourceVersion");
      Edits.objectAt(json, "status").retain("observedGeneration", "conditions", "lastUsableSpec");
      if (Json.bytes(json.path("status")).length > MAX_STATUS_BYTES) {
        json.remove("status");
      }
      Optional<Problem> tooLarge = NamespacedPolicies.tooLarge(json.path("spec"));
      return new Kept(tooLarge.isPresent() ? json.without("spec") : json, tooLarge);
    }
  }

  private final PolicyType<?> type;
  private final PolicyCompiler compiler;
  private final Watch<Kept> watch;
  private final Watch<Kept>.Index<String> byNamespace;
  private final Map<String, List<Policy>> inForce = new ConcurrentHashMap<>();

  /** {@code changed} gets each namespace that has to be loaded again. */
  TeamPolicies(
      Watches watches, PolicyType<?> type, PolicyCompiler compiler, Consumer<String> changed) {
    this.type = type;
    this.compiler = compiler;
    this.watch = watches.of(Scope.all(type.resource()).emptyWithoutCrd(), Kept::of);
    this.byNamespace = watch.indexBy(kept -> Meta.namespace(kept.json()));
    watch.onChange(kept -> changed.accept(Meta.namespace(kept.json())));
  }

  void start() {
    watch.start();
  }

  @Override
  public List<Policy> in(String namespace, Function<Resource, List<JsonNode>> lookUp) {
    if (!watch.isSynced()) {
      return confirmed(lookUp.apply(type.resource()));
    }
    List<Policy> loaded = inForce.get(namespace);
    return loaded != null
        ? loaded
        : confirmed(byNamespace.get(namespace).stream().map(Kept::json).toList());
  }

  @Override
  public int countIn(String namespace) {
    return byNamespace.get(namespace).size();
  }

  /** What some replica has found usable before. It runs in a review, so it starts no shell. */
  private List<Policy> confirmed(List<? extends JsonNode> objects) {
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

  /** Compiles a namespace's objects and puts them in force. Both maps are by UID. */
  Map<String, PolicyObject> load(String namespace, Map<String, PolicyObject> before) {
    Map<String, PolicyObject> after = new HashMap<>();
    for (Kept kept :
        byNamespace.get(namespace).stream()
            .sorted(Comparator.comparing(Kept::json, OLDEST_FIRST))
            .toList()) {
      String uid = Meta.uid(kept.json());
      Optional<Problem> refusal =
          after.size() < MAX_IN_NAMESPACE
              ? kept.tooLarge()
              : Optional.of(NamespacedPolicies.tooMany(type.kind()));
      SavedPolicy saved =
          refusal
              .map(problem -> SavedPolicy.refused(kept.json(), problem))
              .orElseGet(() -> compile(kept.json(), before.get(uid)));
      after.put(uid, new PolicyObject(type, kept.json(), saved));
    }
    List<Policy> usable =
        after.values().stream()
            .flatMap(policy -> policy.inForce().stream())
            .sorted(Policies.ORDER)
            .toList();
    inForce.compute(namespace, (key, earlier) -> after.isEmpty() ? null : usable);
    return after;
  }

  private SavedPolicy compile(ObjectNode object, @Nullable PolicyObject earlier) {
    // Checking a thousand scripts again would take a replica many seconds after each start.
    boolean wasChecked =
        object.path("spec").toString().equals(Json.text(object, "status", "lastUsableSpec"));
    return SavedPolicy.of(
        object,
        earlier == null || earlier.problems().contains(NamespacedPolicies.tooMany(type.kind()))
            ? null
            : earlier.saved(),
        wasChecked ? compiler.trustingScripts() : compiler);
  }
}

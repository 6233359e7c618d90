package dev.podwright.policy;

import dev.podwright.api.Api;
import dev.podwright.k8s.Resource;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One kind of policy. Its CRD, the chart's rights to it, its watch and its validation all follow
 * from this.
 *
 * @param resourceClass what its CRD is generated from. Its simple name is the kind
 * @param <S> the record that holds its spec
 */
public record PolicyType<S>(
    Class<? extends CustomResource<S, ?>> resourceClass,
    String plural,
    Class<S> specType,
    Compiler<S> compiler,
    Set<Trait> traits,
    Optional<Restrictions> restrictions) {

  /** Ways in which the code that serves all kinds treats some of them differently. */
  public enum Trait {
    /** A PolicyException may name it. */
    EXCEPTABLE,
    /** A PolicyException may lift it for some images only. */
    EXCEPTABLE_BY_IMAGE,
    /**
     * It changes images. A later review cannot see that it did, so it stays in the mutated-by
     * annotation.
     */
    CHANGES_IMAGES,
    /** It also applies to the pods of Podwright's own controller, which are no user's workload. */
    APPLIES_TO_CONTROLLER_PODS,
    /**
     * A controller acts on it and writes its status. The webhook writes the status of the other
     * kinds.
     */
    HAS_CONTROLLER,
    /** It is about nodes and has no part in a review. */
    ABOUT_NODES,
    /** It is a team's own, and applies only in its namespace: see {@link NamespacedPolicies}. */
    NAMESPACED
  }

  /** Checks what the spec's types cannot express. */
  @FunctionalInterface
  public interface Compiler<S> {
    /** Adds each mistake to the draft's checks. The result is used only when there are none. */
    Optional<? extends Policy> compile(PolicyDraft<S> draft);
  }

  public static <S> PolicyType<S> of(
      Class<? extends CustomResource<S, ?>> resourceClass,
      String plural,
      Class<S> specType,
      Compiler<S> compiler,
      Trait... traits) {
    return new PolicyType<>(
        resourceClass, plural, specType, compiler, Set.of(traits), Optional.empty());
  }

  /** For a kind that can refuse pods: what to enforce of a spec that has mistakes. */
  public interface Restrictions {
    /** Whether the spec was meant to refuse anything. */
    boolean arePresentIn(JsonNode spec);

    /**
     * The fields of its own that can be enforced, which must refuse at least what the whole would.
     * Empty when that cannot be told.
     *
     * @param isValid says whether a spec with only some fields compiles
     */
    Optional<ObjectNode> readablePart(JsonNode spec, Predicate<ObjectNode> isValid);
  }

  public PolicyType<S> restricting(Restrictions how) {
    return new PolicyType<>(resourceClass, plural, specType, compiler, traits, Optional.of(how));
  }

  public String kind() {
    return resourceClass.getSimpleName();
  }

  public Resource resource() {
    return new Resource(Api.API_VERSION, kind(), plural);
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }
}

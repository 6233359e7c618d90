package dev.podwright.policy;

import dev.podwright.api.Mode;
import dev.podwright.api.PolicyStatus.Condition;
import dev.podwright.base.text.Problem;
import dev.podwright.image.ImageReference;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A policy that has been checked and is ready to apply. */
public interface Policy {
  Header header();

  default String name() {
    return header().name();
  }

  /** Its name in messages and records, such as {@code ImagePolicy/mcr-only}. */
  default String id() {
    return header().id();
  }

  /** The Ready condition of a valid policy that this installation cannot apply. */
  default Optional<Condition> whyNotInForce() {
    return Optional.empty();
  }

  /** What its status says besides Ready, on an installation that has this helper image. */
  default List<Condition> conditions(String helperImage) {
    return List.of();
  }

  /** The other policies that it names, by the field that names each. */
  default Map<String, String> references() {
    return Map.of();
  }

  /**
   * Whether what it allows depends on what a registry says of this image. The background scan asks
   * registries about no other image.
   */
  default boolean judgesByRegistry(ImageReference image) {
    return false;
  }

  /** What is valid but is probably a mistake, for whoever saves it. */
  default List<Problem> warnings() {
    return List.of();
  }

  /** More of those, for a cluster that has other software. Each is known by its API group. */
  default List<Problem> warningsBeside(Predicate<String> hasApiGroup) {
    return List.of();
  }

  /** Those of its references that name none of {@code ids}. */
  default List<Problem> missingReferences(Set<String> ids) {
    return references().entrySet().stream()
        .filter(reference -> !ids.contains(reference.getValue()))
        .map(
            reference ->
                new Problem(
                    reference.getKey(),
                    "names "
                        + reference.getValue()
                        + ", which does not exist, so it has no effect. Check the name, or create that policy."))
        .toList();
  }

  /**
   * What all policies have in common.
   *
   * @param namespace empty for a policy of the whole cluster
   * @param message the platform team's words for its denials and warnings; may be empty
   */
  record Header(
      PolicyType<?> type,
      String namespace,
      String name,
      Mode mode,
      int priority,
      PodSelector selector,
      String message) {
    public boolean isNamespaced() {
      return !namespace.isEmpty();
    }

    public String id() {
      return type.kind() + "/" + (isNamespaced() ? namespace + "/" : "") + name;
    }
  }
}

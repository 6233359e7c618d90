package dev.podwright.kube;

import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.injection.HelperImage;
import dev.podwright.policy.CompiledPolicyException;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/**
 * A policy object in the cluster, and what is in force for it. One that is saved but cannot be used
 * leaves its last usable spec in force.
 *
 * @param usableSpec the JSON that {@code inForce} was made from; or empty
 * @param problems what is wrong with the present spec
 */
record SavedPolicy(
    long generation, Optional<Policy> inForce, String usableSpec, List<Problem> problems) {

  static SavedPolicy of(ObjectNode object, @Nullable SavedPolicy earlier, PolicyCompiler compiler) {
    long generation = object.path("metadata").path("generation").longValue(0);
    if (earlier != null && earlier.generation() == generation) {
      return earlier;
    }
    PolicyCompiler.Result result = compiler.compileSaved(object);
    if (result.policy().isPresent()) {
      return new SavedPolicy(
          generation, result.policy(), object.path("spec").toString(), List.of());
    }
    if (earlier != null && earlier.inForce().isPresent()) {
      return new SavedPolicy(
          generation, earlier.inForce(), earlier.usableSpec(), result.problems());
    }
    String recorded = Json.text(object, "status", "lastUsableSpec");
    Optional<Policy> lastUsable;
    try {
      lastUsable =
          recorded.isEmpty()
              ? Optional.empty()
              : compiler
                  .compileSaved(object.deepCopy().set("spec", Json.MAPPER.readTree(recorded)))
                  .policy();
    } catch (JacksonException e) {
      lastUsable = Optional.empty();
    }
    return new SavedPolicy(
        generation, lastUsable, lastUsable.isPresent() ? recorded : "", result.problems());
  }

  /** The status that the object should have. A condition that has not changed keeps its time. */
  PolicyStatus status(PolicyStatus current, HelperImage helper, Instant now) {
    List<PolicyStatus.Condition> conditions =
        Stream.concat(
                Stream.of(ready(now)),
                inForce.stream().flatMap(policy -> policy.conditions(helper.image()).stream()))
            .map(
                wanted ->
                    PolicyStatus.Condition.of(
                        current.conditions(),
                        wanted.type(),
                        wanted.holds(),
                        wanted.reason(),
                        wanted.message(),
                        now))
            .toList();
    return new PolicyStatus(generation, conditions, usableSpec, current.violations());
  }

  private Policy.StatusCondition ready(Instant now) {
    if (!problems.isEmpty()) {
      String instead =
          inForce.isPresent()
              ? "Its last usable spec stays in force. "
              : "The policy is not in force. ";
      return new Policy.StatusCondition(
          "Ready", false, "Unusable", instead + Statuses.describe(problems));
    }
    return hasExpired(now)
        ? new Policy.StatusCondition(
            "Ready",
            false,
            "Expired",
            "The exception has expired. Delete it, or give it a later expiresAt.")
        : new Policy.StatusCondition("Ready", true, "InForce", "The policy is in force.");
  }

  boolean hasExpired(Instant now) {
    return inForce.orElse(null) instanceof CompiledPolicyException exception
        && exception.hasExpired(now);
  }
}

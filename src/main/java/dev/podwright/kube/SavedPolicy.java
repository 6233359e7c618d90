package dev.podwright.kube;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.injection.HelperImage;
import dev.podwright.policy.CompiledPolicyException;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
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
  JsonNode status(JsonNode current, HelperImage helper, Instant now) {
    List<PolicyStatus.Condition> conditions = new ArrayList<>();
    if (problems.isEmpty() && hasExpired(now)) {
      conditions.add(
          PolicyStatus.Condition.of(
              current,
              "Ready",
              false,
              "Expired",
              "The exception has expired. Delete it, or give it a later expiresAt.",
              now));
    } else if (problems.isEmpty()) {
      conditions.add(
          PolicyStatus.Condition.of(
              current, "Ready", true, "InForce", "The policy is in force.", now));
    } else {
      String instead =
          inForce.isPresent()
              ? "Its last usable spec stays in force. "
              : "The policy is not in force. ";
      conditions.add(
          PolicyStatus.Condition.of(
              current,
              "Ready",
              false,
              "Unusable",
              instead
                  + Text.cut(problems.stream().map(Problem::toString).collect(joining(" ")), 4096),
              now));
    }
    inForce.stream()
        .flatMap(policy -> policy.conditions(helper.image()).stream())
        .forEach(
            own ->
                conditions.add(
                    PolicyStatus.Condition.of(
                        current, own.type(), own.holds(), own.reason(), own.message(), now)));
    // Through text, so that its numbers compare equal to those that are read back.
    return Json.MAPPER.readTree(
        Json.MAPPER.writeValueAsString(
            new PolicyStatus(
                generation,
                conditions,
                usableSpec,
                current.has("violations") ? current.path("violations").intValue(0) : null)));
  }

  boolean hasExpired(Instant now) {
    return inForce.orElse(null) instanceof CompiledPolicyException exception
        && exception.hasExpired(now);
  }
}

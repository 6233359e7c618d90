package dev.podwright.policy;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.k8s.Resource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * The policies that teams keep in their own namespaces. They are held apart from the platform's.
 */
@FunctionalInterface
public interface NamespacedPolicies {

  /** So many of a namespace's are in force: the oldest. */
  int MAX_IN_NAMESPACE = 10;

  /** Of one's spec, as JSON. Every replica holds all of them. */
  int MAX_SPEC_BYTES = 16_384;

  /**
   * Those of one namespace, in order.
   *
   * @param lookUp lists that namespace's objects of a kind, for a source that has not loaded them
   */
  List<Policy> in(String namespace, Function<Resource, List<JsonNode>> lookUp);

  /** How many objects a namespace has, usable or not. */
  default int countIn(String namespace) {
    return in(namespace, resource -> List.of()).size();
  }

  /** The mistake of a spec that is past {@link #MAX_SPEC_BYTES}. */
  static Optional<Problem> tooLarge(JsonNode spec) {
    int bytes = Json.bytes(spec).length;
    return bytes <= MAX_SPEC_BYTES
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "spec",
                "is %s bytes as JSON, and the limit is %s. Keep long text in a ConfigMap."
                    .formatted(bytes, MAX_SPEC_BYTES)));
  }

  static Problem tooMany(String kind) {
    return new Problem(
        "metadata.namespace",
        "already has %s %ss, which is the limit. Merge or delete some."
            .formatted(MAX_IN_NAMESPACE, kind));
  }
}

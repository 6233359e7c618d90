package dev.podwright.nodes.health;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.reconcile.ManagedObjects;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.review.store.PolicyObject;
import dev.podwright.review.store.PolicyStore;
import java.time.Instant;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A NodeHealthPolicy that is valid: its object in the cluster, and its compiled rules. */
public record HealthPolicy(JsonNode object, CompiledNodeHealthPolicy rules) {
  static final Resource RESOURCE = CompiledNodeHealthPolicy.TYPE.resource();

  /** In order of name. */
  public static List<HealthPolicy> usableIn(PolicyStore policies) {
    return usableIn(policies.stored(CompiledNodeHealthPolicy.TYPE));
  }

  static List<HealthPolicy> usableIn(List<PolicyObject> objects) {
    return objects.stream()
        .flatMap(
            stored ->
                stored
                    .inForce()
                    .map(CompiledNodeHealthPolicy.class::cast)
                    .map(rules -> new HealthPolicy(stored.json(), rules))
                    .stream())
        .toList();
  }

  /** Changes with each edit of the spec. */
  String revision() {
    return ManagedObjects.fingerprint(Meta.uid(object) + "/" + Meta.generation(object));
  }

  Instant created() {
    return Json.instant(object.at("/metadata/creationTimestamp")).orElse(Instant.EPOCH);
  }
}

package dev.podwright.nodehealth;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.nodehealth.policy.CompiledNodeHealthPolicy;
import dev.podwright.reconcile.ManagedObjects;
import java.time.Instant;
import tools.jackson.databind.JsonNode;

/** A NodeHealthPolicy that can be used, with its object. */
record SavedRules(JsonNode object, CompiledNodeHealthPolicy rules) {
  /** Changes with each edit of the spec. */
  String revision() {
    return ManagedObjects.fingerprint(Meta.uid(object) + "/" + Meta.generation(object));
  }

  Instant created() {
    return Json.instant(object.at("/metadata/creationTimestamp")).orElse(Instant.EPOCH);
  }
}

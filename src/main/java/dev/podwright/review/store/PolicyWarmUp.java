package dev.podwright.review.store;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.client.StoredObjects;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.PolicyType;
import java.io.InputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decodes and compiles a sample policy as if a watch had delivered it. Without this, class loading
 * delays a cluster's first policy until after the next kubectl command has been admitted.
 */
final class PolicyWarmUp {
  private PolicyWarmUp() {}

  static void run(PolicyCompiler compiler, PolicyType<?> type) {
    ObjectNode object = type.resource().newObject();
    ObjectNode metadata = object.putObject("metadata").put("name", "warm-up").put("generation", 1);
    metadata.putArray("managedFields").addObject().putObject("fieldsV1").putObject("f:spec");
    object.set("spec", sampleSpec(type));
    SavedPolicy.of((ObjectNode) StoredObjects.read(object.toString()), null, compiler);
  }

  /**
   * A kind may have the resource {@code warm-up/KIND.json}. An empty spec loads most of the same
   * classes.
   */
  static JsonNode sampleSpec(PolicyType<?> type) {
    InputStream sample = PolicyWarmUp.class.getResourceAsStream("warm-up/" + type.kind() + ".json");
    return sample == null ? Json.object() : Json.MAPPER.readTree(sample);
  }
}

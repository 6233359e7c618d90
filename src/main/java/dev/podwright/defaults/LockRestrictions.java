package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.policy.PolicyType;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What is enforced of a PodDefaults with locks that has mistakes, or fields of a later release. */
final class LockRestrictions implements PolicyType.Restrictions {
  @Override
  public boolean arePresentIn(JsonNode spec) {
    return !spec.path("locked").isEmpty() || spec.has("overridable");
  }

  @Override
  public Optional<ObjectNode> readablePart(JsonNode spec, Predicate<ObjectNode> isValid) {
    ObjectNode part = Json.object().set("podConfig", spec.path("podConfig"));
    if (!spec.path("locked").isEmpty()) {
      return Optional.of(part.set("locked", spec.get("locked")));
    }
    // An entry that cannot be read makes nothing overridable.
    ArrayNode readable = Json.MAPPER.createArrayNode();
    for (JsonNode path : spec.path("overridable")) {
      if (isValid.test(part.deepCopy().set("overridable", readable.arrayNode().add(path)))) {
        readable.add(path);
      }
    }
    return Optional.of(part.set("overridable", readable));
  }
}

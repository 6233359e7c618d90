package dev.podwright.images;

import dev.podwright.base.json.Json;
import dev.podwright.policy.PolicyType;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What is enforced of an ImagePolicy that has mistakes, or fields of a later release. */
final class ImageRestrictions implements PolicyType.Restrictions {
  /**
   * Leaving out a part of one of these would admit more, so each is taken whole, and must compile.
   */
  private static final List<String> WHOLE =
      List.of("deny", "forbidTags", "pinDigest", "verify", "mustExist", "endOfLife");

  /** A field that is not known may be a restriction too. */
  @Override
  public boolean arePresentIn(JsonNode spec) {
    return !Set.of("mode", "priority", "match", "exclude", "message", "rewrite", "placeholders")
        .containsAll(spec.propertyNames());
  }

  @Override
  public Optional<ObjectNode> readablePart(JsonNode spec, Predicate<ObjectNode> isValid) {
    ObjectNode part = Json.object();
    WHOLE.stream().filter(spec::has).forEach(field -> part.set(field, spec.get(field)));
    for (String field : List.of("allow", "allowBundles", "rewrite", "placeholders")) {
      Set<JsonNode> sources = new HashSet<>();
      if (spec.has(field)) {
        ArrayNode readable = part.putArray(field);
        for (JsonNode item : spec.get(field)) {
          if (isValid.test(Json.object().set(field, readable.arrayNode().add(item)))
              && (!item.has("from") || sources.add(item.get("from")))) {
            readable.add(item);
          }
        }
      }
    }
    return part.has("allow") || part.has("allowBundles") || WHOLE.stream().anyMatch(part::has)
        ? Optional.of(part)
        : Optional.empty();
  }
}

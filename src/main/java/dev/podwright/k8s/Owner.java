package dev.podwright.k8s;

import dev.podwright.base.json.Json;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The controller that made an object, as the object itself claims. */
public record Owner(String apiVersion, String kind, String name, String uid) {
  public static Optional<Owner> of(JsonNode object) {
    for (JsonNode reference : object.path("metadata").path("ownerReferences")) {
      if (reference.path("controller").booleanValue(false)) {
        return Optional.of(
            new Owner(
                Json.text(reference, "apiVersion"),
                Json.text(reference, "kind"),
                Json.text(reference, "name"),
                Json.text(reference, "uid")));
      }
    }
    return Optional.empty();
  }
}

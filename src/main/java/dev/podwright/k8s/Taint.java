package dev.podwright.k8s;

import dev.podwright.base.json.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** One of a node's taints. */
public record Taint(String key, String value, String effect) {
  public static Taint of(JsonNode json) {
    return new Taint(Json.text(json, "key"), Json.text(json, "value"), Json.text(json, "effect"));
  }

  /** {@code tolerations} is the list in a pod's spec. */
  public boolean isToleratedBy(JsonNode tolerations) {
    return tolerations
        .valueStream()
        .anyMatch(
            toleration ->
                List.of("", effect).contains(Json.text(toleration, "effect"))
                    && List.of("", key).contains(Json.text(toleration, "key"))
                    && (Json.text(toleration, "operator").equals("Exists")
                        || (Json.text(toleration, "key").equals(key)
                            && Json.text(toleration, "value").equals(value))));
  }
}

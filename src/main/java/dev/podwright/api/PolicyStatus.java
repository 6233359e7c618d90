package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.podwright.base.json.Json;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What Podwright reports about a policy. */
public record PolicyStatus(
    @JsonPropertyDescription("The generation that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription(
            "Ready says whether the spec is in force. HelperImageAllowed says whether an ImagePolicy admits Podwright's own image.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription(
            "The newest usable spec, as JSON. It stays in force, across restarts too, while the spec cannot be used.")
        @Nullable String lastUsableSpec,
    @JsonPropertyDescription(
            "How many top-level workloads broke the policy, or used the exception, at the last background scan.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Integer violations) {

  /** A Kubernetes condition. */
  public record Condition(
      @JsonPropertyDescription("What the condition is about.") String type,
      @JsonPropertyDescription("True or False.") String status,
      @JsonPropertyDescription("The cause, in one word.") String reason,
      @JsonPropertyDescription("The cause, and what to do.") String message,
      @JsonPropertyDescription("When the status last changed.") String lastTransitionTime) {

    /** One whose status is the same in {@code current}, an object's status, keeps its time. */
    public static Condition of(
        JsonNode current, String type, boolean holds, String reason, String message, Instant now) {
      String status = holds ? "True" : "False";
      String since =
          current
              .path("conditions")
              .valueStream()
              .filter(
                  condition ->
                      Json.text(condition, "type").equals(type)
                          && Json.text(condition, "status").equals(status))
              .map(condition -> Json.text(condition, "lastTransitionTime"))
              .findFirst()
              .orElse(Instant.ofEpochSecond(now.getEpochSecond()).toString());
      return new Condition(type, status, reason, message, since);
    }
  }
}

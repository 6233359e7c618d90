package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What Podwright reports about a policy. */
public record PolicyStatus(
    @JsonPropertyDescription("The generation that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription(
            "Ready says whether the spec is in force. HelperImageAllowed has the reason Exempt where an ImagePolicy admits Podwright's own image only in Podwright's containers. ReferencesResolved says whether the policies that it names exist.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription(
            "The newest usable spec, as JSON. It stays in force, across restarts too, while the spec cannot be used.")
        @Nullable String lastUsableSpec,
    @JsonPropertyDescription(
            "How many top-level workloads broke the policy, or used the exception, at the last background scan.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Integer violations,
    @JsonPropertyDescription(
            "How many top-level workloads could not replace their pods under Enforce, at the last background scan.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Integer wouldDeny,
    @JsonPropertyDescription(
            "How many others would get changed pods under Enforce, at the last background scan.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Integer wouldChange,
    @JsonPropertyDescription(
            "How many others depend on something that the last background scan could not look up.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Integer notChecked) {

  /** A Kubernetes condition. */
  public record Condition(
      @JsonPropertyDescription("What the condition is about.") String type,
      @JsonPropertyDescription("True or False.") String status,
      @JsonPropertyDescription("The cause, in one word.") String reason,
      @JsonPropertyDescription("The cause, and what to do.") String message,
      @JsonPropertyDescription("When the status last changed.") String lastTransitionTime) {

    /** One that has no time yet. */
    public static Condition of(String type, boolean holds, String reason, String message) {
      return new Condition(type, holds ? "True" : "False", reason, message, "");
    }

    /** With the transition time of the one in {@code current} that has the same type and status. */
    public Condition replacing(@Nullable List<Condition> current, Instant now) {
      String since =
          find(current, type)
              .filter(condition -> status.equals(condition.status()))
              .map(Condition::lastTransitionTime)
              .orElse(Instant.ofEpochSecond(now.getEpochSecond()).toString());
      return new Condition(type, status, reason, message, since);
    }

    public static Optional<Condition> find(@Nullable List<Condition> conditions, String type) {
      return conditions == null
          ? Optional.empty()
          : conditions.stream().filter(condition -> type.equals(condition.type())).findFirst();
    }
  }
}

package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.podwright.base.json.Json;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** How far a SourceBundle is. The controller keeps all its state here. */
public record SourceBundleStatus(
    @JsonPropertyDescription("Ready means that the claim holds a verified copy.")
        @Nullable Phase phase,
    @JsonPropertyDescription("Why it is not ready, in one word.") @Nullable String reason,
    @JsonPropertyDescription("What is happening, and what to do.") @Nullable String message,
    @JsonPropertyDescription("Ready, for `kubectl wait`.")
        @Nullable List<PolicyStatus.Condition> conditions,
    @JsonPropertyDescription("The generation that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription(
            "The value of the annotation podwright.dev/restage that this status describes.")
        @Nullable String observedRestage,
    @JsonPropertyDescription("The pod that is at work on the claim.") @Nullable String pod,
    @JsonPropertyDescription("How many such pods there have been.") @Nullable Integer attempts,
    @JsonPropertyDescription("How many attempts in a row have failed.") @Nullable Integer failures,
    @JsonPropertyDescription("When the next attempt is due.") @Nullable String nextAttemptAt,
    @JsonPropertyDescription("The size of all files together, such as 1.5 MiB.")
        @Nullable String size,
    @JsonPropertyDescription("How many files the bundle holds.") @Nullable Integer files,
    @JsonPropertyDescription("When the copy on the claim was last verified.")
        @Nullable String verifiedAt,
    @JsonPropertyDescription(
            "About when a pod or a workload last used it. Kept while bundles are collected.")
        @Nullable String lastUsedAt) {

  /** Spelled as users read them. */
  public enum Phase {
    Pending,
    Staging,
    AwaitingUpload,
    Ready,
    Failed,
    Collecting,
    Collected;

    /** That of a SourceBundle. One with no status yet is pending. */
    public static Phase of(JsonNode bundle) {
      String written = Json.text(bundle, "status", "phase");
      return Arrays.stream(values())
          .filter(phase -> phase.name().equals(written))
          .findFirst()
          .orElse(Pending);
    }
  }
}

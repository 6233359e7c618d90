package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Which containers get the trainer's image. */
public record TrainerOverrideSpec(
    @JsonPropertyDescription(Api.MODE) @Default("Enforce") @Override @Nullable Mode mode,
    @JsonPropertyDescription(Api.PRIORITY) @Default("0") @Override @Nullable Integer priority,
    @JsonPropertyDescription(Api.MATCH) @Override @Nullable Match match,
    @JsonPropertyDescription(Api.EXCLUDE) @Override @Nullable Match exclude,
    @JsonPropertyDescription(Api.MESSAGE) @Size(max = Api.MAX_MESSAGE_CHARS) @Override
        @Nullable String message,
    @JsonPropertyDescription(
            "AllNodes: every container named node whose ancestor step is trainer or absent. MPI: only those of MPI runtimes.")
        @Default("AllNodes")
        @Nullable Scope scope,
    @JsonPropertyDescription(
            "The platform's image, which wins over the submitter's. Empty: the TrainJob's, or else the one in the annotation podwright.dev/trainer-image.")
        @Size(max = 1024)
        @Nullable String image)
    implements PolicySpec {
  /** Spelled as users write them. */
  public enum Scope {
    AllNodes,
    MPI
  }
}

package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which policies do not apply to what, why, and for how long. */
public record PolicyExceptionSpec(
    @JsonPropertyDescription("The policies that are lifted.") @Required @Size(min = 1, max = 100)
        List<Reference> policies,
    @JsonPropertyDescription(
            "The pods that they are lifted for. Every field that is set must match. Unset: all pods.")
        @Override
        @Nullable Match match,
    @JsonPropertyDescription(Api.EXCLUDE) @Override @Nullable Match exclude,
    @JsonPropertyDescription(
            "Lifts them only for images under one of these, as they are after rewriting. For ImagePolicies and StartupHooks.")
        @Size(min = 1, max = Api.MAX_ITEMS)
        @Nullable List<String> images,
    @JsonPropertyDescription("Why it was granted. It is recorded with every use.")
        @Required
        @Size(min = 1, max = 500)
        String reason,
    @JsonPropertyDescription("When it stops working, such as 2027-03-01T00:00:00Z. Unset: never.")
        @Size(min = 1, max = 40)
        @Nullable String expiresAt)
    implements PolicySpec {
  /** A policy. */
  public record Reference(
      @JsonPropertyDescription("ImagePolicy, StartupHook, TrainerOverride or PodDefaults.")
          @Required
          String kind,
      @JsonPropertyDescription("Its name.") @Required @Size(min = 1, max = 253) String name) {}

  @Override
  public @Nullable Mode mode() {
    return null;
  }

  @Override
  public @Nullable Integer priority() {
    return null;
  }
}

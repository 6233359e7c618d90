package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A script that runs in each workload's container before its command. */
public record StartupHookSpec(
    @JsonPropertyDescription(Api.MODE) @Default("Enforce") @Override @Nullable Mode mode,
    @JsonPropertyDescription(Api.PRIORITY) @Default("0") @Override @Nullable Integer priority,
    @JsonPropertyDescription(Api.MATCH) @Override @Nullable Match match,
    @JsonPropertyDescription(Api.EXCLUDE) @Override @Nullable Match exclude,
    @JsonPropertyDescription(Api.MESSAGE) @Size(max = Api.MAX_MESSAGE_CHARS) @Override
        @Nullable String message,
    @JsonPropertyDescription(
            "Sourced by bash, with set -e, in the workload's own container. Exports and cd carry over. Whoever can read the pod can read this text.")
        @Required
        @Size(min = 1, max = MAX_SCRIPT_BYTES)
        String script,
    @JsonPropertyDescription(
            "The regular containers to run in, by name. A * stands for any run of characters. Unset: all.")
        @Size(min = 1, max = Api.MAX_ITEMS)
        @Nullable List<String> containers,
    @JsonPropertyDescription(
            "Containers to leave alone, by name. A * stands for any run of characters.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> excludeContainers,
    @JsonPropertyDescription("StartupHooks that do not run in the containers where this one does.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> replaces,
    @JsonPropertyDescription(
            "When the script fails or times out: Fail stops the container, Continue starts the workload anyway.")
        @Default("Fail")
        @Nullable OnFailure onFailure,
    @JsonPropertyDescription("How long the script may run.")
        @Default("" + DEFAULT_TIMEOUT_SECONDS)
        @Min(1)
        @Max(86_400)
        @Nullable Integer timeoutSeconds,
    @JsonPropertyDescription(
            "When a container has no command and its image's cannot be read from the registry: Deny refuses the pod, Skip admits it without the hook and warns.")
        @Default("Deny")
        @Nullable OnUnknownEntrypoint onUnknownEntrypoint)
    implements PolicySpec {

  /** The script travels as one argument, and Linux limits an argument to 128 KiB. */
  public static final int MAX_SCRIPT_BYTES = 65_536;

  public static final int DEFAULT_TIMEOUT_SECONDS = 300;

  /** Spelled as users write them. */
  public enum OnFailure {
    Fail,
    Continue
  }

  /** Spelled as users write them. */
  public enum OnUnknownEntrypoint {
    Deny,
    Skip
  }
}

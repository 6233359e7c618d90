package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A script that runs in each workload's container before its command. */
public record StartupHookSpec(
    @JsonPropertyDescription(Api.MODE) @Default("Enforce") @Override @Nullable Mode mode,
    @JsonPropertyDescription(Api.PRIORITY) @Default("0") @Override @Nullable Integer priority,
    @JsonPropertyDescription(Api.MATCH) @Override @Nullable Match match,
    @JsonPropertyDescription(Api.EXCLUDE) @Override @Nullable Match exclude,
    @JsonPropertyDescription(Api.MESSAGE) @Size(max = Api.MAX_MESSAGE_CHARS) @Override
        @Nullable String message,
    @JsonPropertyDescription(SCRIPT) @Required @Size(min = 1, max = MAX_SCRIPT_BYTES) @Override
        String script,
    @JsonPropertyDescription(CONTAINERS) @Size(min = 1, max = Api.MAX_ITEMS) @Override
        @Nullable List<String> containers,
    @JsonPropertyDescription(INIT_CONTAINERS) @Size(max = Api.MAX_ITEMS) @Override
        @Nullable List<String> initContainers,
    @JsonPropertyDescription(EXCLUDE_CONTAINERS) @Size(max = Api.MAX_ITEMS) @Override
        @Nullable List<String> excludeContainers,
    @JsonPropertyDescription(WHEN) @Override @Nullable When when,
    @JsonPropertyDescription(ON_NODES) @Override @Nullable Map<String, String> onNodes,
    @JsonPropertyDescription("StartupHooks that do not run in the containers where this one does.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> replaces,
    @JsonPropertyDescription(FILES) @Size(max = MAX_FILES) @Override @Nullable List<File> files,
    @JsonPropertyDescription(LOG_TIMING) @Override @Nullable Boolean logTiming,
    @JsonPropertyDescription(ON_FAILURE) @Default("Fail") @Override @Nullable OnFailure onFailure,
    @JsonPropertyDescription(TIMEOUT)
        @Default("" + DEFAULT_TIMEOUT_SECONDS)
        @Min(1)
        @Max(86_400)
        @Override
        @Nullable Integer timeoutSeconds,
    @JsonPropertyDescription(ON_UNKNOWN_ENTRYPOINT) @Default("Deny") @Override
        @Nullable OnUnknownEntrypoint onUnknownEntrypoint)
    implements HookSpec {

  /** The script is passed as one argument, and Linux limits an argument to 128 KiB. */
  public static final int MAX_SCRIPT_BYTES = 65_536;
}

package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One layer of defaults. */
@ValidationRule(
    value =
        "!(has(self.locked) || has(self.overridable)) || !((has(self.match) && has(self.match.nodeSelector)) || (has(self.exclude) && has(self.exclude.nodeSelector)))",
    message = PodDefaultsSpec.NO_NODE_SELECTOR)
public record PodDefaultsSpec(
    @JsonPropertyDescription(Api.MODE) @Default("Enforce") @Override @Nullable Mode mode,
    @JsonPropertyDescription(Api.PRIORITY) @Default("0") @Override @Nullable Integer priority,
    @JsonPropertyDescription(Api.MATCH) @Override @Nullable Match match,
    @JsonPropertyDescription(Api.EXCLUDE) @Override @Nullable Match exclude,
    @JsonPropertyDescription(Api.MESSAGE) @Size(max = Api.MAX_MESSAGE_CHARS) @Override
        @Nullable String message,
    @JsonPropertyDescription(
            "A partial pod: metadata.labels, metadata.annotations and spec. A container named * merges into every regular container. One with an image is added where the pod has none of its name.")
        @Required
        ObjectNode podConfig,
    @JsonPropertyDescription(
            "Fields of podConfig that submitters may not set to something else, such as metadata.labels.team or spec.containers[*].env[HF_HOME].")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> locked,
    @JsonPropertyDescription(
            "In place of locked: the only fields of podConfig that submitters may set to something else. An empty list locks them all.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> overridable)
    implements PolicySpec {
  public static final String NO_NODE_SELECTOR =
      "a nodeSelector cannot go with locked or overridable, since a pod can land on a pool without asking for it. Select by namespace instead.";
}

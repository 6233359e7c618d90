package dev.podwright.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which images may run, and where they are pulled from. */
@ValidationRule(
    value =
        "!(has(self.match) && has(self.match.nodeSelector)) && !(has(self.exclude) && has(self.exclude.nodeSelector))",
    message = ImagePolicySpec.NO_NODE_SELECTOR)
public record ImagePolicySpec(
    @JsonPropertyDescription(Api.MODE) @Default("Enforce") @Override @Nullable Mode mode,
    @JsonPropertyDescription(Api.PRIORITY) @Default("0") @Override @Nullable Integer priority,
    @JsonPropertyDescription(Api.MATCH) @Override @Nullable Match match,
    @JsonPropertyDescription(Api.EXCLUDE) @Override @Nullable Match exclude,
    @JsonPropertyDescription(
            "Images must lie under one of these: a registry, then whole path segments, such as mcr.microsoft.com or acme.azurecr.io/team. Unset: any image.")
        @Size(min = 1, max = Api.MAX_ITEMS)
        @Nullable List<String> allow,
    @JsonPropertyDescription(
            "Images under one of these are refused, even when allowed. An entry may name a tag or a digest.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> deny,
    @JsonPropertyDescription(
            "Moves images to another registry or path before they are checked. The longest matching from wins.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<Rewrite> rewrite,
    @JsonPropertyDescription(
            "Tags that are refused. A * stands for any run of characters. An image with neither tag nor digest counts as latest.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> forbidTags,
    @JsonPropertyDescription(
            "Adds the digest that the tag has now: repo:tag becomes repo:tag@sha256:...")
        @Nullable Boolean pinDigest,
    @JsonPropertyDescription(
            "Words that stand for an image which another webhook fills in, as Istio's auto does. Podwright leaves them alone, and judges the pods. auto is always one.")
        @Size(max = Api.MAX_ITEMS)
        @Nullable List<String> placeholders)
    implements PolicySpec {

  public static final String NO_NODE_SELECTOR =
      "an ImagePolicy takes no nodeSelector, since a pod can land on a pool without asking for it. Select by namespace instead.";

  /** One rewrite rule. */
  public record Rewrite(
      @JsonPropertyDescription("A registry, then whole path segments, then perhaps a tag.")
          @Required
          @Size(min = 1, max = 1024)
          String from,
      @JsonPropertyDescription("What replaces from. The rest of the image's name is kept.")
          @Required
          @Size(min = 1, max = 1024)
          String to,
      @JsonPropertyDescription("Rewrite only when the registry has the resulting image.")
          @Nullable Boolean ifExists) {}
}

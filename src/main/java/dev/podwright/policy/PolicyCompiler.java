package dev.podwright.policy;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.Api;
import dev.podwright.api.CuratedImageSpec;
import dev.podwright.api.ImagePolicySpec;
import dev.podwright.api.Mode;
import dev.podwright.api.NodeHealthPolicySpec;
import dev.podwright.api.PodDefaultsSpec;
import dev.podwright.api.PolicyExceptionSpec;
import dev.podwright.api.PolicyKind;
import dev.podwright.api.PolicySpec;
import dev.podwright.api.StartupHookSpec;
import dev.podwright.api.TrainerOverrideSpec;
import dev.podwright.json.Json;
import dev.podwright.text.Problem;
import dev.podwright.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The one judge of whether a policy is valid: in a file, on being saved, or in the cluster. */
public final class PolicyCompiler {
  private static final List<String> TOP_FIELDS =
      List.of("apiVersion", "kind", "metadata", "spec", "status");
  private static final List<String> METADATA_FIELDS =
      List.of(
          "name",
          "labels",
          "annotations",
          "namespace",
          "generateName",
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "deletionGracePeriodSeconds",
          "ownerReferences",
          "finalizers",
          "managedFields",
          "selfLink");

  /** A policy, or else what is wrong with it. */
  public record Result(Optional<Policy> policy, List<Problem> problems) {}

  private final ScriptSyntax syntax;

  public PolicyCompiler(ScriptSyntax syntax) {
    this.syntax = syntax;
  }

  public Result compile(JsonNode document) {
    List<Problem> problems = new ArrayList<>();
    Schema.rejectUnknownFields(document, TOP_FIELDS, "", problems);
    Schema.rejectUnknownFields(document.path("metadata"), METADATA_FIELDS, "metadata", problems);
    if (!Json.text(document, "apiVersion").equals(Api.API_VERSION)) {
      problems.add(new Problem("apiVersion", "must be " + Api.API_VERSION + "."));
    }
    String name = Json.text(document, "metadata", "name");
    if (name.isEmpty()) {
      problems.add(
          new Problem("metadata.name", "is required. Give the policy a name, as a string."));
    } else {
      Fields.Name.POLICY.check(name, "metadata.name", problems);
    }
    return finish(document, problems);
  }

  /** For an object from an API server, which has checked everything but the spec. */
  public Result compileSaved(JsonNode object) {
    return finish(object, new ArrayList<>());
  }

  private Result finish(JsonNode document, List<Problem> problems) {
    String name = Json.text(document, "metadata", "name");
    Optional<Policy> policy =
        kind(document, problems).flatMap(kind -> compileSpec(kind, name, document, problems));
    return new Result(problems.isEmpty() ? policy : Optional.empty(), List.copyOf(problems));
  }

  private static Optional<PolicyKind> kind(JsonNode document, List<Problem> problems) {
    String written = Json.text(document, "kind");
    Optional<PolicyKind> kind = PolicyKind.named(written);
    if (kind.isEmpty()) {
      List<String> kinds = Arrays.stream(PolicyKind.values()).map(PolicyKind::kind).toList();
      problems.add(
          new Problem(
              "kind",
              Text.quote(written) + " is not a policy kind. " + Text.suggest(written, kinds)));
    }
    return kind;
  }

  private Optional<Policy> compileSpec(
      PolicyKind kind, String name, JsonNode document, List<Problem> problems) {
    JsonNode node = document.path("spec");
    if (Json.isUnset(node)) {
      problems.add(new Problem("spec", "is required. Add it."));
      return Optional.empty();
    }
    return Schema.read(node, kind.specType(), "spec", problems)
        .flatMap(
            spec -> {
              Policy.Header header =
                  spec instanceof PolicySpec onPods
                      ? header(kind, name, onPods, problems)
                      : new Policy.Header(kind, name, Mode.Enforce, 0, new Selection(null, null));
              return switch (kind) {
                case IMAGE_POLICY ->
                    Optional.of(ImageRules.compile(header, (ImagePolicySpec) spec, problems));
                case STARTUP_HOOK ->
                    Optional.of(Hook.compile(header, (StartupHookSpec) spec, syntax, problems));
                case TRAINER_OVERRIDE ->
                    Optional.of(TrainerRule.compile(header, (TrainerOverrideSpec) spec, problems));
                case POD_DEFAULTS ->
                    Optional.of(Defaults.compile(header, (PodDefaultsSpec) spec, problems));
                case POLICY_EXCEPTION ->
                    Optional.of(
                        ExceptionRule.compile(header, (PolicyExceptionSpec) spec, problems));
                case CURATED_IMAGE ->
                    Curated.compile(
                        header, (CuratedImageSpec) spec, document.path("status"), problems);
                case NODE_HEALTH_POLICY ->
                    Optional.of(HealthRules.compile(header, (NodeHealthPolicySpec) spec, problems));
              };
            });
  }

  private static Policy.Header header(
      PolicyKind kind, String name, PolicySpec spec, List<Problem> problems) {
    Fields.checkMatch(spec.match(), "spec.match", problems);
    Fields.checkMatch(spec.exclude(), "spec.exclude", problems);
    return new Policy.Header(
        kind,
        name,
        requireNonNullElse(spec.mode(), Mode.Enforce),
        requireNonNullElse(spec.priority(), 0),
        new Selection(spec.match(), spec.exclude()));
  }
}

package dev.podwright.hooks.admission;

import dev.podwright.api.Annotations;
import dev.podwright.api.StartupHookSpec;
import dev.podwright.base.json.Json;
import dev.podwright.base.validation.RecordValidator;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PodReview;
import dev.podwright.injection.ScriptName;
import dev.podwright.injection.StartupScript;
import dev.podwright.policy.FieldChecks;
import dev.podwright.policy.ScriptSyntax;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A hook that is not saved, in a Pod's annotation. It runs after all saved hooks, and can do
 * nothing that the pod's own command and volumes could not.
 */
public final class DraftHook {
  /** There is one draft in a pod. */
  public static final ScriptName NAME = new ScriptName(ScriptName.Origin.DRAFT, "draft");

  private static final List<String> FIELDS = List.of("script", "files", "timeoutSeconds");

  private DraftHook() {}

  /** The annotation's value for a hook's spec. Whom the hook is for plays no part in a trial. */
  public static String annotation(JsonNode spec) {
    return ((ObjectNode) spec).deepCopy().retain(FIELDS).toString();
  }

  /** Empty when the pod has none, or has one with a mistake, which is reported. */
  static Optional<StartupScript> of(PodReview review) {
    String text = review.pod().annotation(Annotations.DRAFT_HOOK);
    if (text.isEmpty() || !review.submission().kind().isPod()) {
      return Optional.empty();
    }
    var checks = new FieldChecks();
    ObjectNode written = Json.objectOrEmpty(text).retain(FIELDS);
    Optional<StartupScript> script =
        RecordValidator.read(written, StartupHookSpec.class, "spec", checks.problems())
            .map(spec -> new HookCompiler(spec, ScriptSyntax.UNCHECKED, checks))
            .map(compiler -> compiler.script(Finding.BUILT_IN, NAME));
    if (checks.problems().isEmpty()) {
      return script;
    }
    review.report(
        Finding.denial(Finding.Reason.INVALID, Finding.BUILT_IN)
            .at(review.pod().annotationPath(Annotations.DRAFT_HOOK), "")
            .saying(
                "is not a hook's spec (" + checks.problems().get(0) + ")",
                "Remove the annotation, and use `podwright hook try`."));
    return Optional.empty();
  }
}

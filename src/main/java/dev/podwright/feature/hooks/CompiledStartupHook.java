package dev.podwright.feature.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.StartupHook;
import dev.podwright.api.StartupHookSpec;
import dev.podwright.api.StartupHookSpec.OnFailure;
import dev.podwright.api.StartupHookSpec.OnUnknownEntrypoint;
import dev.podwright.base.text.Globs;
import dev.podwright.base.text.Problem;
import dev.podwright.injection.StartupScript;
import dev.podwright.policy.FieldChecks;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyType;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.workload.Container;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A StartupHook, ready to apply. */
public record CompiledStartupHook(
    @Override Header header,
    String script,
    List<String> containers,
    List<String> excludeContainers,
    List<String> replaces,
    OnFailure onFailure,
    int timeoutSeconds,
    OnUnknownEntrypoint onUnknownEntrypoint)
    implements Policy {
  public static final PolicyType<StartupHookSpec> TYPE =
      PolicyType.of(
          StartupHook.class,
          "startuphooks",
          StartupHookSpec.class,
          draft ->
              Optional.of(
                  compile(
                      draft.header(),
                      draft.spec(),
                      draft.compiler().scriptSyntax(),
                      draft.problems())),
          PolicyType.Trait.EXCEPTABLE,
          PolicyType.Trait.EXCEPTABLE_BY_IMAGE);

  boolean selects(Container container) {
    return Globs.anyMatches(containers, container.name())
        && !Globs.anyMatches(excludeContainers, container.name());
  }

  @Override
  public Map<String, String> references() {
    return FieldChecks.byPosition(
        "spec.replaces", replaces.stream().map(name -> TYPE.kind() + "/" + name).toList());
  }

  StartupScript toScript() {
    return new StartupScript(id(), name(), script, onFailure, timeoutSeconds, onUnknownEntrypoint);
  }

  private static CompiledStartupHook compile(
      Header header, StartupHookSpec spec, ScriptSyntax syntax, List<Problem> problems) {
    String script =
        spec.script().replaceAll("(?<!\r)\r++(?=\n|\\z)", "").replaceFirst("^\\uFEFF", "");
    int bytes = script.getBytes(UTF_8).length;
    if (bytes > StartupHookSpec.MAX_SCRIPT_BYTES) {
      problems.add(
          new Problem(
              "spec.script",
              "is "
                  + bytes
                  + " bytes, and the limit is "
                  + StartupHookSpec.MAX_SCRIPT_BYTES
                  + ". Keep long scripts on a volume, and source them."));
    } else if (script.indexOf('\0') >= 0) {
      problems.add(
          new Problem("spec.script", "holds a NUL character, which bash cannot read. Remove it."));
    } else {
      syntax
          .firstError(script)
          .ifPresent(
              error ->
                  problems.add(
                      new Problem(
                          "spec.script",
                          "is not valid bash ("
                              + error
                              + "). Fix the script; `bash -n` shows the same.")));
    }
    List<String> replaces =
        FieldChecks.names(spec.replaces(), "spec.replaces", FieldChecks.Name.POLICY, problems);
    if (replaces.contains(header.name())) {
      problems.add(
          new Problem(
              "spec.replaces", "names this hook itself. Name the hooks that it stands in for."));
    }
    return new CompiledStartupHook(
        header,
        script,
        FieldChecks.names(
            requireNonNullElse(spec.containers(), List.of("*")),
            "spec.containers",
            FieldChecks.Name.LABEL_GLOB,
            problems),
        FieldChecks.names(
            spec.excludeContainers(),
            "spec.excludeContainers",
            FieldChecks.Name.LABEL_GLOB,
            problems),
        replaces,
        requireNonNullElse(spec.onFailure(), OnFailure.Fail),
        requireNonNullElse(spec.timeoutSeconds(), StartupHookSpec.DEFAULT_TIMEOUT_SECONDS),
        requireNonNullElse(spec.onUnknownEntrypoint(), OnUnknownEntrypoint.Deny));
  }
}

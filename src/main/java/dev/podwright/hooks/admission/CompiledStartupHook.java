package dev.podwright.hooks.admission;

import dev.podwright.api.HookSpec;
import dev.podwright.api.NamespaceHook;
import dev.podwright.api.NamespaceHookSpec;
import dev.podwright.api.PolicyStatus.Condition;
import dev.podwright.api.StartupHook;
import dev.podwright.api.StartupHookSpec;
import dev.podwright.base.text.Problem;
import dev.podwright.injection.ScriptName;
import dev.podwright.injection.StartupScript;
import dev.podwright.policy.FieldChecks;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyDraft;
import dev.podwright.policy.PolicyType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A StartupHook or a NamespaceHook, ready to apply.
 *
 * @param isOff whether it has {@code onNodes}, while the chart value {@code hooks.onNodes} is false
 */
public record CompiledStartupHook(
    @Override Header header,
    StartupScript script,
    ContainerSelector containers,
    List<String> replaces,
    boolean isOff)
    implements Policy {
  public static final PolicyType<StartupHookSpec> TYPE =
      PolicyType.of(
          StartupHook.class,
          "startuphooks",
          StartupHookSpec.class,
          CompiledStartupHook::ofCluster,
          PolicyType.Trait.EXCEPTABLE,
          PolicyType.Trait.EXCEPTABLE_BY_IMAGE);

  public static final PolicyType<NamespaceHookSpec> NAMESPACE_TYPE =
      PolicyType.of(
          NamespaceHook.class,
          "namespacehooks",
          NamespaceHookSpec.class,
          CompiledStartupHook::ofNamespace,
          PolicyType.Trait.NAMESPACED);

  /** With its prefix, the name is that of a file. */
  private static final int MAX_NAMESPACE_HOOK_NAME = 63;

  private static final String ON_NODES_IS_OFF =
      "has no effect while the chart value hooks.onNodes is false, so the hook runs nowhere. Set hooks.onNodes=true, or use match.nodeSelector.";

  private static Optional<CompiledStartupHook> of(
      PolicyDraft<? extends HookSpec> draft, ScriptName.Origin origin, List<String> replaces) {
    Header header = draft.header();
    StartupScript script =
        new HookCompiler(draft.spec(), draft.compiler().scriptSyntax(), draft.checks())
            .script(header.id(), new ScriptName(origin, header.name()));
    ContainerSelector containers = ContainerSelector.compile(draft.spec(), draft.checks());
    boolean isOff = !script.onNodes().isEmpty() && !draft.compiler().allowsOnNodes();
    return Optional.of(new CompiledStartupHook(header, script, containers, replaces, isOff));
  }

  private static Optional<CompiledStartupHook> ofCluster(PolicyDraft<StartupHookSpec> draft) {
    FieldChecks checks = draft.checks();
    List<String> replaces =
        checks.names(draft.spec().replaces(), "spec.replaces", FieldChecks.Name.POLICY);
    if (replaces.contains(draft.header().name())) {
      checks.problem(
          "spec.replaces", "names this hook itself. Name the hooks that it stands in for.");
    }
    return of(draft, ScriptName.Origin.CLUSTER, replaces);
  }

  private static Optional<CompiledStartupHook> ofNamespace(PolicyDraft<NamespaceHookSpec> draft) {
    FieldChecks checks = draft.checks();
    if (draft.header().name().length() > MAX_NAMESPACE_HOOK_NAME) {
      checks.problem(
          "metadata.name",
          "is longer than " + MAX_NAMESPACE_HOOK_NAME + " characters. Choose a shorter name.");
    }
    return of(draft, ScriptName.Origin.NAMESPACE, List.of());
  }

  boolean isOfCluster() {
    return script.name().origin() == ScriptName.Origin.CLUSTER;
  }

  @Override
  public Optional<Condition> whyNotInForce() {
    return isOff
        ? Optional.of(Condition.of("Ready", false, "OnNodesOff", "spec.onNodes " + ON_NODES_IS_OFF))
        : Optional.empty();
  }

  @Override
  public List<Problem> warnings() {
    return isOff ? List.of(new Problem("spec.onNodes", ON_NODES_IS_OFF)) : List.of();
  }

  @Override
  public Map<String, String> references() {
    return FieldChecks.byPosition(
        "spec.replaces", replaces.stream().map(name -> TYPE.kind() + "/" + name).toList());
  }
}

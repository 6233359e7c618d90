package dev.podwright.policy;

import dev.podwright.api.PolicyException;
import dev.podwright.api.PolicyExceptionSpec;
import dev.podwright.base.text.Text;
import dev.podwright.base.text.Times;
import dev.podwright.image.ImagePattern;
import dev.podwright.image.ImageReference;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * A PolicyException, ready to apply.
 *
 * @param lifts policies, by {@link Policy#id()}
 * @param images empty for all
 */
public record CompiledPolicyException(
    @Override Header header,
    Set<String> lifts,
    List<ImagePattern> images,
    String reason,
    Optional<Instant> expiresAt)
    implements Policy {
  public static final PolicyType<PolicyExceptionSpec> TYPE =
      PolicyType.of(
          PolicyException.class,
          "policyexceptions",
          PolicyExceptionSpec.class,
          draft -> Optional.of(compile(draft)));

  private static final String NO_NODE_SELECTOR =
      "an exception takes no nodeSelector, since any pod can ask for a pool. Select by namespace instead.";

  /** The kinds that an exception may name. */
  public static List<String> exceptableKinds(List<PolicyType<?>> types) {
    return types.stream()
        .filter(type -> type.has(PolicyType.Trait.EXCEPTABLE))
        .map(PolicyType::kind)
        .toList();
  }

  @Override
  public Map<String, String> references() {
    return FieldChecks.byPosition("spec.policies", lifts);
  }

  /** An empty condition selects every pod, which is never what is meant by writing one. */
  private static void rejectEmpty(JsonNode condition, String field, FieldChecks checks) {
    if (condition.isNull() || (condition.isContainer() && condition.isEmpty())) {
      checks.problem(
          field,
          "is empty, which would lift the policies more widely than it seems to. Fill it in, or remove it.");
    } else if (!isSelectorWithACondition(condition)) {
      condition
          .properties()
          .forEach(part -> rejectEmpty(part.getValue(), field + "." + part.getKey(), checks));
    }
  }

  /**
   * Generated selectors often have an empty {@code matchExpressions} beside their {@code
   * matchLabels}.
   */
  private static boolean isSelectorWithACondition(JsonNode node) {
    return !node.path("matchLabels").isEmpty() || !node.path("matchExpressions").isEmpty();
  }

  public boolean hasExpired(Instant now) {
    return expiresAt.filter(end -> !now.isBefore(end)).isPresent();
  }

  public boolean appliesToEveryImage() {
    return images.isEmpty();
  }

  public boolean appliesTo(ImageReference image) {
    return images.isEmpty() || ImagePattern.firstMatch(images, image).isPresent();
  }

  private static CompiledPolicyException compile(PolicyDraft<PolicyExceptionSpec> draft) {
    PolicyExceptionSpec spec = draft.spec();
    FieldChecks checks = draft.checks();
    rejectEmpty(draft.document().at("/spec/match"), "spec.match", checks);
    checks.rejectNodeSelector(spec, NO_NODE_SELECTOR);
    if (spec.reason().isBlank()) {
      checks.problem("spec.reason", "is empty. Say why the exception is granted.");
    }
    List<String> lifts =
        FieldChecks.each(
            spec.policies(),
            "spec.policies",
            (policy, field) -> {
              checks.name(policy.name(), field + ".name", FieldChecks.Name.POLICY);
              checkKind(policy.kind(), field + ".kind", draft);
              return Optional.of(policy.kind() + "/" + policy.name());
            });
    List<ImagePattern> images =
        FieldChecks.each(spec.images(), "spec.images", checks::imagePattern);
    Optional<Instant> expiresAt = Optional.ofNullable(spec.expiresAt()).flatMap(Times::parse);
    if (spec.expiresAt() != null && expiresAt.isEmpty()) {
      checks.problem(
          "spec.expiresAt", Text.quote(spec.expiresAt()) + " is not a time. " + Times.FORM);
    }
    Set<String> ids = Collections.unmodifiableSet(new LinkedHashSet<>(lifts));
    return new CompiledPolicyException(
        draft.header(), ids, images, spec.reason().strip(), expiresAt);
  }

  private static void checkKind(String kind, String field, PolicyDraft<PolicyExceptionSpec> draft) {
    FieldChecks checks = draft.checks();
    List<String> known = exceptableKinds(draft.compiler().types());
    if (!known.contains(kind)) {
      checks.problem(
          field, Text.quote(kind) + " is not a known value. " + Text.suggest(kind, known));
    } else if (draft.spec().images() != null
        && !draft.compiler().type(kind).orElseThrow().has(PolicyType.Trait.EXCEPTABLE_BY_IMAGE)) {
      checks.problem(
          field,
          "cannot be narrowed by images, as it comes before they are known. Give it an exception of its own.");
    }
  }
}

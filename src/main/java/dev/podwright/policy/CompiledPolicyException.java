package dev.podwright.policy;

import dev.podwright.api.PolicyException;
import dev.podwright.api.PolicyExceptionSpec;
import dev.podwright.base.text.Problem;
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
          draft -> {
            rejectEmpty(draft.document().at("/spec/match"), "spec.match", draft.problems());
            return Optional.of(
                compile(draft.header(), draft.spec(), draft.compiler(), draft.problems()));
          });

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
  private static void rejectEmpty(JsonNode condition, String field, List<Problem> problems) {
    if (condition.isNull() || (condition.isContainer() && condition.isEmpty())) {
      problems.add(
          new Problem(
              field,
              "is empty, which would lift the policies more widely than it seems to. Fill it in, or remove it."));
    } else if (!isSelectorWithACondition(condition)) {
      condition
          .properties()
          .forEach(part -> rejectEmpty(part.getValue(), field + "." + part.getKey(), problems));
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

  public boolean coversEveryImage() {
    return images.isEmpty();
  }

  public boolean covers(ImageReference image) {
    return images.isEmpty() || images.stream().anyMatch(pattern -> pattern.matches(image));
  }

  private static CompiledPolicyException compile(
      Header header, PolicyExceptionSpec spec, PolicyCompiler compiler, List<Problem> problems) {
    FieldChecks.rejectNodeSelector(spec, NO_NODE_SELECTOR, problems);
    if (spec.reason().isBlank()) {
      problems.add(new Problem("spec.reason", "is empty. Say why the exception is granted."));
    }
    List<String> lifts =
        FieldChecks.each(
            spec.policies(),
            "spec.policies",
            (policy, field) -> {
              FieldChecks.Name.POLICY.check(policy.name(), field + ".name", problems);
              Optional<PolicyType<?>> type =
                  compiler
                      .type(policy.kind())
                      .filter(found -> found.has(PolicyType.Trait.EXCEPTABLE));
              if (type.isEmpty()) {
                problems.add(
                    new Problem(
                        field + ".kind",
                        Text.quote(policy.kind())
                            + " is not a known value. "
                            + Text.suggest(policy.kind(), exceptableKinds(compiler.types()))));
              } else if (spec.images() != null
                  && !type.get().has(PolicyType.Trait.EXCEPTABLE_BY_IMAGE)) {
                problems.add(
                    new Problem(
                        field + ".kind",
                        "cannot be narrowed by images, as it comes before they are known. Give it an exception of its own."));
              }
              return Optional.of(policy.kind() + "/" + policy.name());
            });
    return new CompiledPolicyException(
        header,
        Collections.unmodifiableSet(new LinkedHashSet<>(lifts)),
        FieldChecks.each(
            spec.images(),
            "spec.images",
            (text, field) -> FieldChecks.imagePattern(text, field, problems)),
        spec.reason().strip(),
        Optional.ofNullable(spec.expiresAt())
            .flatMap(
                text -> {
                  Optional<Instant> time = Times.parse(text);
                  if (time.isEmpty()) {
                    problems.add(
                        new Problem(
                            "spec.expiresAt", Text.quote(text) + " is not a time. " + Times.FORM));
                  }
                  return time;
                }));
  }
}

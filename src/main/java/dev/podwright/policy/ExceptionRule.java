package dev.podwright.policy;

import dev.podwright.api.PolicyExceptionSpec;
import dev.podwright.image.ImagePattern;
import dev.podwright.image.ImageReference;
import dev.podwright.text.Problem;
import dev.podwright.text.Text;
import dev.podwright.text.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A PolicyException, ready to apply.
 *
 * @param lifts policies, by {@link Policy#id()}
 * @param images empty for all
 */
public record ExceptionRule(
    @Override Header header,
    Set<String> lifts,
    List<ImagePattern> images,
    String reason,
    Optional<Instant> expiresAt)
    implements Policy {
  private static final String NO_NODE_SELECTOR =
      "an exception takes no nodeSelector, since any pod can ask for a pool. Select by namespace instead.";

  public boolean hasExpired(Instant now) {
    return expiresAt.filter(end -> !now.isBefore(end)).isPresent();
  }

  public boolean covers(ImageReference image) {
    return images.isEmpty() || images.stream().anyMatch(pattern -> pattern.matches(image));
  }

  static ExceptionRule compile(Header header, PolicyExceptionSpec spec, List<Problem> problems) {
    Fields.rejectNodeSelector(spec, NO_NODE_SELECTOR, problems);
    if (spec.reason().isBlank()) {
      problems.add(new Problem("spec.reason", "is empty. Say why the exception is granted."));
    }
    List<String> lifts =
        Fields.each(
            spec.policies(),
            "spec.policies",
            (policy, field) -> {
              Fields.Name.POLICY.check(policy.name(), field + ".name", problems);
              if (spec.images() != null
                  && !Set.of(
                          PolicyExceptionSpec.Liftable.ImagePolicy,
                          PolicyExceptionSpec.Liftable.StartupHook)
                      .contains(policy.kind())) {
                problems.add(
                    new Problem(
                        field + ".kind",
                        "cannot be narrowed by images, as it comes before they are known. Give it an exception of its own."));
              }
              return Optional.of(policy.kind() + "/" + policy.name());
            });
    return new ExceptionRule(
        header,
        Set.copyOf(lifts),
        Fields.each(
            spec.images(),
            "spec.images",
            (text, field) -> ImageRules.pattern(text, field, problems)),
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

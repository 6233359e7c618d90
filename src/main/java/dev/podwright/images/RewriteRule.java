package dev.podwright.images;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.ImagePolicySpec;
import dev.podwright.base.text.Problem;
import dev.podwright.image.ImagePattern;
import dev.podwright.image.ImageReference;
import dev.podwright.policy.FieldChecks;
import java.util.List;
import java.util.Optional;

/** One {@code rewrite} entry, ready to apply. */
record RewriteRule(
    ImagePattern from, ImagePattern to, boolean ifExists, List<ImagePattern> fallbacks) {
  /** Whether it names other places for the image, which is as it is after rewriting. */
  boolean hasFallbacksFor(ImageReference image) {
    return !fallbacks.isEmpty()
        && to.matches(image)
        // A fallback may lie within `to`. What is already there has no further place to go.
        && fallbacks.stream().allMatch(other -> other.specificity(image) <= to.specificity(image));
  }

  /** Whether the rule's result depends on whether the registry has that image. */
  boolean looksFor(ImageReference image) {
    return ((ifExists || !fallbacks.isEmpty()) && to.matches(image))
        || fallbacks.stream().anyMatch(fallback -> fallback.matches(image));
  }

  static Optional<RewriteRule> compile(
      ImagePolicySpec.Rewrite rule, String field, List<Problem> problems) {
    Optional<ImagePattern> from = FieldChecks.imagePattern(rule.from(), field + ".from", problems);
    Optional<ImagePattern> to = FieldChecks.imagePattern(rule.to(), field + ".to", problems);
    if (from.isEmpty() || to.isEmpty()) {
      return Optional.empty();
    }
    checkTarget(from.get(), to.get(), field + ".to", problems);
    List<ImagePattern> fallbacks =
        FieldChecks.each(
            rule.fallbacks(),
            field + ".fallbacks",
            (text, at) -> {
              Optional<ImagePattern> fallback = FieldChecks.imagePattern(text, at, problems);
              fallback.ifPresent(place -> checkTarget(to.get(), place, at, problems));
              return fallback;
            });
    return Optional.of(
        new RewriteRule(
            from.get(), to.get(), requireNonNullElse(rule.ifExists(), false), fallbacks));
  }

  private static void checkTarget(
      ImagePattern from, ImagePattern to, String field, List<Problem> problems) {
    rejectWildcard(to, field, problems);
    if (to.namesVersion() && from.path().isEmpty()) {
      problems.add(
          new Problem(
              field,
              "would give every image of a registry the same tag. Name one image in from, or drop the tag."));
    }
  }

  static void rejectWildcard(ImagePattern place, String field, List<Problem> problems) {
    if (place.hasWildcard()) {
      problems.add(new Problem(field, "cannot hold a '*'. Name one registry."));
    }
  }

  RewriteRule withoutFallbacks() {
    return new RewriteRule(from, to, ifExists, List.of());
  }
}

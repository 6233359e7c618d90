package dev.podwright.images;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.ImagePolicySpec;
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
      ImagePolicySpec.Rewrite rule, String field, FieldChecks checks) {
    Optional<ImagePattern> from = checks.imagePattern(rule.from(), field + ".from");
    Optional<ImagePattern> to = checks.imagePattern(rule.to(), field + ".to");
    if (from.isEmpty() || to.isEmpty()) {
      return Optional.empty();
    }
    checkTarget(from.get(), to.get(), field + ".to", checks);
    List<ImagePattern> fallbacks =
        FieldChecks.each(
            rule.fallbacks(),
            field + ".fallbacks",
            (text, at) -> {
              Optional<ImagePattern> fallback = checks.imagePattern(text, at);
              fallback.ifPresent(place -> checkTarget(to.get(), place, at, checks));
              return fallback;
            });
    return Optional.of(
        new RewriteRule(
            from.get(), to.get(), requireNonNullElse(rule.ifExists(), false), fallbacks));
  }

  private static void checkTarget(
      ImagePattern from, ImagePattern to, String field, FieldChecks checks) {
    rejectWildcard(to, field, checks);
    if (to.namesVersion() && from.path().isEmpty()) {
      checks.problem(
          field,
          "would give every image of a registry the same tag. Name one image in from, or drop the tag.");
    }
  }

  static void rejectWildcard(ImagePattern place, String field, FieldChecks checks) {
    if (place.hasWildcard()) {
      checks.problem(field, "cannot hold a '*'. Name one registry.");
    }
  }

  RewriteRule withoutFallbacks() {
    return new RewriteRule(from, to, ifExists, List.of());
  }
}

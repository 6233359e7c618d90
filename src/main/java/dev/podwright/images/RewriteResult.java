package dev.podwright.images;

import dev.podwright.engine.Answer;
import dev.podwright.image.ImageReference;
import dev.podwright.image.InvalidReferenceException;
import dev.podwright.policy.Applied;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where the rewrite rules take one image. Rules are followed until none applies, so the result is
 * never rewritten by a later review.
 *
 * @param image the image after every rule that could be applied
 * @param halt why a rule that matches {@code image} was not applied
 * @param by the policies of the rules that were applied
 */
record RewriteResult(
    ImageReference image, Optional<Halt> halt, List<Applied<CompiledImagePolicy>> by) {

  private static final int MAX_RULES = 16;

  /** A rule, with the policy that holds it. */
  record Rule(Applied<CompiledImagePolicy> policy, RewriteRule rewrite) {}

  /**
   * A rule that was not applied.
   *
   * @param target where it would have taken the image
   */
  record Halt(
      Cause cause,
      Applied<CompiledImagePolicy> policy,
      ImageReference target,
      String explanation) {}

  enum Cause {
    /** The target is not there, and the rule asks that it be. */
    ABSENT,
    /** It is not yet known whether the target is there. */
    NOT_CHECKED,
    /** The registry did not say whether the target is there. */
    NO_ANSWER,
    /** The rules are at fault. */
    FAULT
  }

  static RewriteResult of(
      ImageReference submitted,
      List<Applied<CompiledImagePolicy>> policies,
      Function<ImageReference, Answer<?>> exists) {
    ImageReference image = submitted;
    Set<RewriteRule> applied = new HashSet<>();
    List<Applied<CompiledImagePolicy>> by = new ArrayList<>();
    while (true) {
      Rule rule = longestMatch(image, policies);
      if (rule == null || hasArrived(image, rule)) {
        return new RewriteResult(image, Optional.empty(), by);
      }
      ImageReference target;
      try {
        target = rule.rewrite().from().move(image, rule.rewrite().to());
      } catch (InvalidReferenceException e) {
        return halted(
            by,
            image,
            Cause.FAULT,
            rule,
            image,
            "its new name would not be valid, as " + e.reason());
      }
      if (applied.size() >= MAX_RULES) {
        return halted(
            List.of(),
            submitted,
            Cause.FAULT,
            rule,
            submitted,
            "more than " + MAX_RULES + " rewrite rules apply to it, one after another");
      }
      if (target.canonical().equals(image.canonical()) && target.tag().equals(image.tag())) {
        return new RewriteResult(image, Optional.empty(), by);
      }
      if (!applied.add(rule.rewrite())) {
        return halted(
            List.of(),
            submitted,
            Cause.FAULT,
            rule,
            submitted,
            "the rewrite rules lead in a circle through " + rule.rewrite().from());
      }
      if (rule.rewrite().ifExists()) {
        Answer<?> answer = exists.apply(target);
        if (answer instanceof Answer.Missing) {
          return halted(
              by, image, Cause.ABSENT, rule, target, "the mirror does not have " + target);
        } else if (answer instanceof Answer.NotChecked) {
          return halted(by, image, Cause.NOT_CHECKED, rule, target, target + " was not looked up");
        } else if (answer instanceof Answer.Failed) {
          return halted(
              by,
              image,
              Cause.NO_ANSWER,
              rule,
              target,
              target + " could not be looked up: " + answer.whyNot());
        }
      }
      image = target;
      by.add(rule.policy());
    }
  }

  Optional<Halt> haltedBy(Cause cause) {
    return halt.filter(found -> found.cause() == cause);
  }

  /** The image to judge. One that was not looked up is given the benefit of the doubt. */
  ImageReference likelyImage() {
    return haltedBy(Cause.NOT_CHECKED).map(Halt::target).orElse(image);
  }

  /** Where the rules lead, whether or not the image is there. */
  ImageReference target() {
    return halt.map(Halt::target).orElse(image);
  }

  /** Whether one of the policy's rules leads to {@link #likelyImage}. */
  boolean isLikelyChangedBy(Applied<?> policy) {
    return by.stream().anyMatch(policy::isSamePartAs)
        || haltedBy(Cause.NOT_CHECKED)
            .filter(found -> found.policy().isSamePartAs(policy))
            .isPresent();
  }

  private static RewriteResult halted(
      List<Applied<CompiledImagePolicy>> by,
      ImageReference image,
      Cause cause,
      Rule rule,
      ImageReference target,
      String explanation) {
    return new RewriteResult(
        image, Optional.of(new Halt(cause, rule.policy(), target, explanation)), by);
  }

  /** Of rules that are equally long, the one in the earlier policy. */
  private static @Nullable Rule longestMatch(
      ImageReference image, List<Applied<CompiledImagePolicy>> policies) {
    Rule best = null;
    int longest = -1;
    for (Applied<CompiledImagePolicy> policy : policies) {
      for (RewriteRule rewrite : policy.policy().rewrites()) {
        int specificity = rewrite.from().specificity(image);
        if (specificity > longest && policy.covers(image)) {
          longest = specificity;
          best = new Rule(policy, rewrite);
        }
      }
    }
    return best;
  }

  /**
   * A rule's {@code to} may lie within its {@code from}; what is already there stays. A wildcard
   * also leaves alone what the other rules of its policy lead to.
   */
  private static boolean hasArrived(ImageReference image, Rule rule) {
    int matched = rule.rewrite().from().specificity(image);
    return (rule.rewrite().from().hasWildcard()
            ? rule.policy().policy().rewrites()
            : List.of(rule.rewrite()))
        .stream()
            .anyMatch(
                other ->
                    other.to().specificity(image) >= matched
                        // A fallback that is `from` itself must not keep every image where it is.
                        || other.fallbacks().stream()
                            .anyMatch(fallback -> fallback.specificity(image) > matched));
  }
}

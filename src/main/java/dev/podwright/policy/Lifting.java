package dev.podwright.policy;

import dev.podwright.api.Mode;
import dev.podwright.image.ImageReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What exceptions make of a policy, for one pod. A policy that is lifted goes on as a trial, so
 * that a use of the exception is seen just where it made a difference.
 *
 * @param by the exception that lifts this part of the policy
 * @param but exceptions that take their images out of this part
 */
public record Lifting(Optional<ExceptionRule> by, List<ExceptionRule> but) {
  public static final Lifting NONE = new Lifting(Optional.empty(), List.of());

  public boolean covers(ImageReference image) {
    return (by.isEmpty() || by.get().covers(image))
        && (but.isEmpty() || but.stream().noneMatch(exception -> exception.covers(image)));
  }

  /** Splits each policy into what stays in force and what each exception lifts. */
  public static List<Policy> apply(List<Policy> policies, List<ExceptionRule> exceptions) {
    List<Policy> parts = new ArrayList<>();
    for (Policy policy : policies) {
      List<ExceptionRule> earlier = new ArrayList<>();
      for (ExceptionRule exception : exceptions) {
        if (exception.lifts().contains(policy.id())
            && earlier.stream().noneMatch(Lifting::isWhole)) {
          parts.add(part(policy, new Lifting(Optional.of(exception), List.copyOf(earlier))));
          earlier.add(exception);
        }
      }
      if (earlier.stream().noneMatch(Lifting::isWhole)) {
        parts.add(
            earlier.isEmpty() ? policy : part(policy, new Lifting(Optional.empty(), earlier)));
      }
    }
    return parts;
  }

  private static boolean isWhole(ExceptionRule exception) {
    return exception.images().isEmpty();
  }

  private static Policy part(Policy policy, Lifting lifting) {
    Policy.Header whole = policy.header();
    var header =
        new Policy.Header(
            whole.kind(),
            whole.name(),
            lifting.by.isPresent() ? Mode.Audit : whole.mode(),
            whole.priority(),
            whole.selection(),
            lifting);
    if (policy instanceof ImageRules rules) {
      return new ImageRules(
          header,
          rules.allow(),
          rules.deny(),
          rules.rewrites(),
          rules.forbiddenTags(),
          rules.pinDigest());
    }
    if (policy instanceof Hook hook) {
      return new Hook(
          header,
          hook.script(),
          hook.containers(),
          hook.excludeContainers(),
          hook.replaces(),
          hook.onFailure(),
          hook.timeoutSeconds(),
          hook.onUnknownEntrypoint());
    }
    return policy instanceof TrainerRule rule
        ? new TrainerRule(header, rule.mpiOnly(), rule.image())
        : ((Defaults) policy).with(header);
  }
}

package dev.podwright.policy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The policies that select one pod, in order, with the exceptions that select it applied to them.
 */
public final class AppliedPolicies {
  public static final AppliedPolicies NONE = new AppliedPolicies(List.of(), Instant.EPOCH);

  private final List<Applied<?>> enforced = new ArrayList<>();
  private final List<Applied<?>> notEnforced = new ArrayList<>();

  private final Map<Class<?>, List<Applied<?>>> enforcedByClass = new HashMap<>();

  /** By the name of the policy that they lifted. */
  private final Map<String, List<CompiledPolicyException>> expired = new HashMap<>();

  /** {@code now} decides which exceptions have expired. */
  public AppliedPolicies(List<Policy> selecting, Instant now) {
    Map<String, List<CompiledPolicyException>> unexpired = new HashMap<>();
    for (Policy policy : selecting) {
      if (policy instanceof CompiledPolicyException exception) {
        for (String id : exception.lifts()) {
          (exception.hasExpired(now) ? expired : unexpired)
              .computeIfAbsent(id, key -> new ArrayList<>())
              .add(exception);
        }
      }
    }
    for (Policy policy : selecting) {
      List<CompiledPolicyException> exceptions =
          unexpired.isEmpty() ? List.of() : unexpired.getOrDefault(policy.id(), List.of());
      if (!exceptions.isEmpty()) {
        notEnforced.add(new Applied<>(policy, exceptions, true));
      }
      if (exceptions.stream().noneMatch(CompiledPolicyException::appliesToEveryImage)) {
        var rest = new Applied<>(policy, exceptions, false);
        (rest.isEnforced() ? enforced : notEnforced).add(rest);
      }
    }
    for (Applied<?> one : enforced) {
      enforcedByClass.computeIfAbsent(one.policy().getClass(), type -> new ArrayList<>()).add(one);
    }
  }

  public List<Applied<?>> enforced() {
    return Collections.unmodifiableList(enforced);
  }

  /** Those in Warn or Audit mode, and those that an exception lifts. */
  public List<Applied<?>> notEnforced() {
    return Collections.unmodifiableList(notEnforced);
  }

  /** The enforced policies of one class, and {@code extra} in its place among them. */
  public <P extends Policy> List<Applied<P>> enforced(Class<P> type, @Nullable Applied<?> extra) {
    List<Applied<P>> found = new ArrayList<>();
    enforcedByClass.getOrDefault(type, List.of()).forEach(applied -> found.add(applied.as(type)));
    if (extra != null && type.isInstance(extra.policy())) {
      found.add(extra.as(type));
      found.sort(Comparator.comparing(Applied::policy, Policies.ORDER));
    }
    return found;
  }

  /**
   * How many comparisons it takes to check one image against the enforced policies and their
   * exceptions.
   */
  public long stepsForEachImage() {
    long steps = 0;
    for (Applied<?> applied : enforced) {
      if (!(applied.policy() instanceof CompiledPolicyException)) {
        steps += 1 + applied.exceptions().size();
      }
    }
    return steps;
  }

  /** Every policy that selects the pod, whatever its mode. */
  public Stream<Policy> policies() {
    return Stream.concat(enforced.stream(), notEnforced.stream()).map(Applied::policy);
  }

  /** The exceptions that lifted the policy with this name until they expired. */
  public List<CompiledPolicyException> expiredExceptions(String policy) {
    return expired.getOrDefault(policy, List.of());
  }
}

package dev.podwright.policy;

import java.util.List;
import java.util.stream.Stream;

/**
 * The policies that can apply in one namespace.
 *
 * @param own the namespace's own, which are few and are always enforced
 */
public record PoliciesInNamespace(Policies platform, List<Policy> own) {
  public List<Policy> all() {
    return Stream.concat(
            platform.all().stream().filter(policy -> !policy.header().isNamespaced()), own.stream())
        .toList();
  }

  /** Those that apply to a pod. */
  public Policies selecting(SelectionTarget pod) {
    Policies selecting = platform.selecting(pod);
    return own.isEmpty()
        ? selecting
        : Policies.of(
            Stream.concat(
                    selecting.all().stream(),
                    own.stream().filter(policy -> policy.header().selector().selects(pod)))
                .toList());
  }

  public PoliciesInNamespace inEnforceMode() {
    return new PoliciesInNamespace(platform.inEnforceMode(), own);
  }
}

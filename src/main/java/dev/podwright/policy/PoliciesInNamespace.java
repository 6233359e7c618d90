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

  /** Those that select a pod, in order, in a new list. */
  public List<Policy> selecting(SelectionTarget pod) {
    List<Policy> selecting = platform.selecting(pod);
    if (!own.isEmpty()) {
      own.stream()
          .filter(policy -> policy.header().selector().selects(pod))
          .forEach(selecting::add);
      selecting.sort(Policies.ORDER);
    }
    return selecting;
  }

  public PoliciesInNamespace inEnforceMode() {
    return new PoliciesInNamespace(platform.inEnforceMode(), own);
  }
}

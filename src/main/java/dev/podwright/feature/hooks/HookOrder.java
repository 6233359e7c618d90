package dev.podwright.feature.hooks;

import dev.podwright.policy.Hook;
import dev.podwright.workload.Container;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which hooks run in a container. */
final class HookOrder {
  private HookOrder() {}

  /**
   * Those of {@code hooks} that cover the container and that no other of them replaces, in order.
   */
  static List<Hook> forContainer(List<Hook> hooks, Container container) {
    List<Hook> covering = new ArrayList<>(hooks);
    covering.removeIf(hook -> !hook.covers(container));
    if (covering.size() < 2) {
      return covering;
    }
    // Hooks that replace each other in a circle all run: a mistake must not leave a pod with none.
    return covering.stream()
        .filter(
            hook ->
                covering.stream()
                    .noneMatch(
                        other ->
                            other.replaces().contains(hook.name())
                                && !leadsTo(hook, other, covering, new HashSet<>())))
        .toList();
  }

  private static boolean leadsTo(Hook from, Hook to, List<Hook> hooks, Set<String> seen) {
    return from.replaces().contains(to.name())
        || (seen.add(from.name())
            && hooks.stream()
                .anyMatch(
                    next ->
                        from.replaces().contains(next.name()) && leadsTo(next, to, hooks, seen)));
  }
}

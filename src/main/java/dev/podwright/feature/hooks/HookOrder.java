package dev.podwright.feature.hooks;

import dev.podwright.policy.Applied;
import dev.podwright.workload.Container;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which hooks run in a container. */
final class HookOrder {
  private HookOrder() {}

  static boolean covers(Applied<CompiledStartupHook> hook, Container container) {
    return hook.policy().selects(container) && hook.covers(container.image().value());
  }

  /**
   * Those of {@code hooks} that cover the container and that no other of them replaces, in order.
   */
  static List<Applied<CompiledStartupHook>> forContainer(
      List<Applied<CompiledStartupHook>> hooks, Container container) {
    List<Applied<CompiledStartupHook>> covering = new ArrayList<>(hooks);
    covering.removeIf(hook -> !covers(hook, container));
    if (covering.size() > 1) {
      List<CompiledStartupHook> policies = covering.stream().map(Applied::policy).toList();
      covering.removeIf(hook -> isReplaced(hook.policy(), policies));
    }
    return covering;
  }

  /**
   * Hooks that replace each other in a circle all run: a mistake must not leave a pod with none.
   */
  private static boolean isReplaced(CompiledStartupHook hook, List<CompiledStartupHook> hooks) {
    return hooks.stream()
        .anyMatch(
            other ->
                other.replaces().contains(hook.name())
                    && !leadsTo(hook, other, hooks, new HashSet<>()));
  }

  private static boolean leadsTo(
      CompiledStartupHook from,
      CompiledStartupHook to,
      List<CompiledStartupHook> hooks,
      Set<String> seen) {
    return from.replaces().contains(to.name())
        || (seen.add(from.name())
            && hooks.stream()
                .anyMatch(
                    next ->
                        from.replaces().contains(next.name()) && leadsTo(next, to, hooks, seen)));
  }
}

package dev.podwright.feature.hooks;

import dev.podwright.policy.Applied;
import dev.podwright.workload.Container;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
      Map<String, List<String>> replaces = new HashMap<>();
      Map<String, List<String>> replacedBy = new HashMap<>();
      for (Applied<CompiledStartupHook> hook : covering) {
        replaces.put(hook.policy().name(), hook.policy().replaces());
        hook.policy()
            .replaces()
            .forEach(
                other ->
                    replacedBy
                        .computeIfAbsent(other, name -> new ArrayList<>())
                        .add(hook.policy().name()));
      }
      covering.removeIf(hook -> isReplaced(hook.policy().name(), replacedBy, replaces));
    }
    return covering;
  }

  /**
   * Hooks that replace each other in a circle all run: a mistake must not leave a pod with none.
   */
  private static boolean isReplaced(
      String hook, Map<String, List<String>> replacedBy, Map<String, List<String>> replaces) {
    if (!replacedBy.containsKey(hook)) {
      return false;
    }
    Set<String> reached = new HashSet<>();
    Deque<String> next = new ArrayDeque<>(List.of(hook));
    while (!next.isEmpty()) {
      replaces.getOrDefault(next.pop(), List.of()).stream()
          .filter(reached::add)
          .forEach(next::push);
    }
    return !reached.containsAll(replacedBy.get(hook));
  }
}

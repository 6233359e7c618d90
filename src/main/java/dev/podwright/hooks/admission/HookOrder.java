package dev.podwright.hooks.admission;

import static java.util.stream.Collectors.joining;

import dev.podwright.policy.Applied;
import dev.podwright.policy.Policy;
import dev.podwright.workload.Container;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which hooks run in one container, and in what order. */
final class HookOrder {
  /**
   * A hook that runs.
   *
   * @param unless those that replace it, if the pod lands on one of their nodes
   */
  record Entry(Applied<CompiledStartupHook> hook, List<CompiledStartupHook> unless) {}

  private final Container container;

  /** The cluster's come first. */
  private final List<Applied<CompiledStartupHook>> covering;

  private final Map<String, List<String>> replaces = new HashMap<>();
  private final Map<String, List<CompiledStartupHook>> replacedBy = new HashMap<>();

  HookOrder(List<Applied<CompiledStartupHook>> hooks, Container container) {
    this.container = container;
    this.covering = new ArrayList<>(hooks);
    covering.removeIf(hook -> !covers(hook, container));
    covering.sort(Comparator.comparing(hook -> hook.policy().script().name().origin()));
    for (Applied<CompiledStartupHook> hook : covering) {
      for (String other : hook.policy().replaces()) {
        replaces.put(hook.policy().name(), hook.policy().replaces());
        replacedBy.computeIfAbsent(other, name -> new ArrayList<>()).add(hook.policy());
      }
    }
  }

  static boolean covers(Applied<CompiledStartupHook> hook, Container container) {
    return !hook.policy().isOff()
        && hook.policy().containers().mismatch(container).isEmpty()
        && hook.covers(container.image().value());
  }

  List<Entry> runs() {
    List<Entry> runs = new ArrayList<>();
    for (Applied<CompiledStartupHook> hook : covering) {
      List<CompiledStartupHook> replacers = replacersOf(hook.policy());
      if (replacers.stream().noneMatch(HookOrder::runsOnEveryNode)) {
        runs.add(new Entry(hook, replacers));
      }
    }
    return runs;
  }

  /** A clause, for a hook that is not among {@link #runs}. */
  String whyNot(Applied<CompiledStartupHook> hook) {
    if (hook.policy().isOff()) {
      return "the chart value hooks.onNodes is false";
    }
    return hook.policy()
        .containers()
        .mismatch(container)
        .map(mismatch -> mismatch.clause)
        .orElseGet(
            () ->
                hook.covers(container.image().value())
                    ? replacersOf(hook.policy()).stream()
                        .filter(HookOrder::runsOnEveryNode)
                        .map(Policy::id)
                        .collect(joining(" and ", "it is replaced by ", ""))
                    : "an exception lifts it for this image");
  }

  private static boolean runsOnEveryNode(CompiledStartupHook hook) {
    return hook.script().onNodes().isEmpty();
  }

  /**
   * Hooks that replace each other in a circle all run: a mistake must not leave a pod with none.
   */
  private List<CompiledStartupHook> replacersOf(CompiledStartupHook hook) {
    if (!hook.isOfCluster() || !replacedBy.containsKey(hook.name())) {
      return List.of();
    }
    Set<String> reached = new HashSet<>();
    Deque<String> next = new ArrayDeque<>(List.of(hook.name()));
    while (!next.isEmpty()) {
      replaces.getOrDefault(next.pop(), List.of()).stream()
          .filter(reached::add)
          .forEach(next::push);
    }
    return replacedBy.get(hook.name()).stream()
        .filter(other -> !reached.contains(other.name()))
        .toList();
  }
}

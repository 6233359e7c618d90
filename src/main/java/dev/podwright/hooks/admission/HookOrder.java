package dev.podwright.hooks.admission;

import static java.util.stream.Collectors.joining;

import dev.podwright.engine.Explanation;
import dev.podwright.engine.PodReview;
import dev.podwright.policy.Applied;
import dev.podwright.policy.Policy;
import dev.podwright.workload.Container;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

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
  private final List<Applied<CompiledStartupHook>> selecting;

  private final Map<String, List<String>> replaces = new HashMap<>();
  private final Map<String, List<CompiledStartupHook>> replacedBy = new HashMap<>();

  HookOrder(List<Applied<CompiledStartupHook>> hooks, Container container) {
    this.container = container;
    this.selecting = new ArrayList<>(hooks);
    selecting.removeIf(hook -> !selects(hook, container));
    selecting.sort(Comparator.comparing(hook -> hook.policy().script().name().origin()));
    for (Applied<CompiledStartupHook> hook : selecting) {
      for (String other : hook.policy().replaces()) {
        replaces.put(hook.policy().name(), hook.policy().replaces());
        replacedBy.computeIfAbsent(other, name -> new ArrayList<>()).add(hook.policy());
      }
    }
  }

  static boolean selects(Applied<CompiledStartupHook> hook, Container container) {
    return !hook.policy().isOff()
        && hook.policy().containers().mismatch(container).isEmpty()
        && hook.appliesTo(container.image().value());
  }

  List<Entry> runs() {
    List<Entry> runs = new ArrayList<>();
    for (Applied<CompiledStartupHook> hook : selecting) {
      List<CompiledStartupHook> replacers = replacersOf(hook.policy());
      if (replacers.stream().noneMatch(HookOrder::runsOnEveryNode)) {
        runs.add(new Entry(hook, replacers));
      }
    }
    return runs;
  }

  /** Says which hooks run in the container, in what order, and why the others do not. */
  List<Explanation> explain(PodReview review, List<Applied<CompiledStartupHook>> hooks) {
    List<Entry> runs = runs();
    Map<String, Explanation> byHook = new LinkedHashMap<>();
    for (Entry run : runs) {
      String id = run.hook().id();
      String place = "it is hook " + (byHook.size() + 1) + " of " + runs.size();
      byHook.put(id, Explanation.inContainer(review, id, container, true, place + conditions(run)));
    }
    for (Applied<CompiledStartupHook> hook : hooks) {
      byHook.computeIfAbsent(
          hook.id(), id -> Explanation.inContainer(review, id, container, false, whyNot(hook)));
    }
    return List.copyOf(byHook.values());
  }

  private static String conditions(Entry run) {
    CompiledStartupHook hook = run.hook().policy();
    return (hook.script().onNodes().isEmpty() ? "" : ", if " + nodeOf(hook))
        + run.unless().stream()
            .map(other -> ", but " + other.id() + " replaces it if " + nodeOf(other))
            .collect(joining());
  }

  private static String nodeOf(CompiledStartupHook hook) {
    return new TreeMap<>(hook.script().onNodes())
        .entrySet().stream()
            .map(label -> label.getKey() + "=" + label.getValue())
            .collect(joining(" and ", "the pod's node has ", ""));
  }

  /** A clause, for a hook that is not among {@link #runs}. */
  private String whyNot(Applied<CompiledStartupHook> hook) {
    if (hook.policy().isOff()) {
      return "the chart value hooks.onNodes is false";
    }
    Optional<String> mismatch = hook.policy().containers().mismatch(container);
    if (mismatch.isPresent() || !hook.appliesTo(container.image().value())) {
      return mismatch.orElse("an exception lifts it for this image");
    }
    return replacersOf(hook.policy()).stream()
        .filter(HookOrder::runsOnEveryNode)
        .map(Policy::id)
        .collect(joining(" and ", "it is replaced by ", ""));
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

package dev.podwright.hooks.admission;

import static java.util.stream.Collectors.joining;

import dev.podwright.engine.Explanation;
import dev.podwright.engine.PodReview;
import dev.podwright.policy.Applied;
import dev.podwright.workload.Container;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Says which hooks run in a container, in what order, and why the others do not. */
final class HookExplanations {
  private HookExplanations() {}

  static List<Explanation> of(
      PodReview review, List<Applied<CompiledStartupHook>> hooks, Container container) {
    var order = new HookOrder(hooks, container);
    List<HookOrder.Entry> runs = order.runs();
    Map<String, Explanation> byHook = new LinkedHashMap<>();
    for (HookOrder.Entry run : runs) {
      String place = "it is hook " + (byHook.size() + 1) + " of " + runs.size();
      byHook.put(
          run.hook().id(),
          Explanation.inContainer(
              review, run.hook().id(), container, true, place + conditions(run)));
    }
    for (Applied<CompiledStartupHook> hook : hooks) {
      byHook.computeIfAbsent(
          hook.id(),
          id -> Explanation.inContainer(review, id, container, false, order.whyNot(hook)));
    }
    return List.copyOf(byHook.values());
  }

  private static String conditions(HookOrder.Entry run) {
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
}

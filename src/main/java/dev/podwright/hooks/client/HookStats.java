package dev.podwright.hooks.client;

import dev.podwright.base.json.Json;
import dev.podwright.console.Table;
import dev.podwright.console.Terminal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The runs of each hook, summed up. */
public record HookStats(List<Row> hooks) {
  private static final int PODS_TO_LOOK_AT = 3;

  /**
   * One hook.
   *
   * @param timed whether every run leaves a line. Otherwise only failures do
   * @param medianMillis with {@code slowestMillis}, null when no run left a line
   * @param lookAt the containers where it failed, or else those where it was slowest
   */
  public record Row(
      String hook,
      boolean timed,
      int runs,
      int failures,
      @Nullable Long medianMillis,
      @Nullable Long slowestMillis,
      List<String> lookAt) {}

  /** The hooks with the most failures come first. */
  static HookStats of(List<HookRun> runs, Set<String> untimed) {
    Map<String, List<HookRun>> byHook = new TreeMap<>();
    untimed.forEach(hook -> byHook.put(hook, new ArrayList<>()));
    runs.forEach(run -> byHook.computeIfAbsent(run.hook(), hook -> new ArrayList<>()).add(run));
    return new HookStats(
        byHook.entrySet().stream()
            .map(hook -> row(hook.getKey(), !untimed.contains(hook.getKey()), hook.getValue()))
            .sorted(Comparator.comparingInt(Row::failures).reversed())
            .toList());
  }

  private static Row row(String hook, boolean timed, List<HookRun> runs) {
    List<HookRun> slowestFirst =
        runs.stream().sorted(Comparator.comparingLong(HookRun::millis).reversed()).toList();
    List<HookRun> failed = slowestFirst.stream().filter(HookRun::failed).toList();
    return new Row(
        hook,
        timed,
        runs.size(),
        failed.size(),
        runs.isEmpty() ? null : slowestFirst.get(runs.size() / 2).millis(),
        runs.isEmpty() ? null : slowestFirst.get(0).millis(),
        (failed.isEmpty() ? slowestFirst : failed)
            .stream().limit(PODS_TO_LOOK_AT).map(HookRun::where).toList());
  }

  public JsonNode toJson() {
    return Json.MAPPER.valueToTree(this);
  }

  public void printTable(Terminal terminal) {
    var table =
        new Table(terminal.out(), "HOOK", "RUNS", "FAILURES", "MEDIAN", "SLOWEST", "LOOK AT");
    for (Row row : hooks) {
      table.add(
          row.hook(),
          row.runs() + (row.timed() ? "" : "+"),
          Integer.toString(row.failures()),
          seconds(row.medianMillis()),
          seconds(row.slowestMillis()),
          String.join(" ", row.lookAt()));
    }
    table.flush();
    if (hooks.stream().anyMatch(row -> !row.timed())) {
      terminal.say("A + marks a hook without logTiming, of which only the failures are counted.");
    }
  }

  private static String seconds(@Nullable Long millis) {
    return millis == null ? "" : BigDecimal.valueOf(millis, 3) + "s";
  }
}

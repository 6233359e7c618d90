package dev.podwright.hooks.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.injection.ScriptName;
import dev.podwright.k8s.ObjectRef;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HookStatsTest {
  private static final ScriptName CLUSTER = new ScriptName(ScriptName.Origin.CLUSTER, "a");
  private static final ScriptName TEAM = new ScriptName(ScriptName.Origin.NAMESPACE, "a");

  @Test
  void onlyTheFirstLineOfEachPlannedHookCounts() {
    String log =
        """
        no line endpodwright: hook=StartupHook/a result=ok status=0 ms=12
        podwright: hook=StartupHook/a result=failed status=1 ms=1
        podwright: hook=StartupHook/invented result=failed status=1 ms=1
        podwright: hook=NamespaceHook/a result=ok status=0 ms=99999999999999999999
        podwright: hook=NamespaceHook/a result=timeout status=124 ms=1000\r
        """;
    assertThat(HookRun.in(log, new ObjectRef("team", "p", "uid"), "main", List.of(CLUSTER, TEAM)))
        .containsExactly(
            new HookRun("StartupHook/a", "team/p/main", false, 12),
            new HookRun("NamespaceHook/team/a", "team/p/main", true, 1000));
  }

  @Test
  void failingHooksComeFirstAndPointAtTheirFailures() {
    List<HookRun> runs =
        List.of(
            new HookRun("fine", "p1", false, 10),
            new HookRun("fine", "p2", false, 900),
            new HookRun("fine", "p3", false, 20),
            new HookRun("fine", "p4", false, 30),
            new HookRun("fine", "p5", false, 5),
            new HookRun("flaky", "p1", false, 50),
            new HookRun("flaky", "p2", true, 40));
    assertThat(HookStats.of(runs, Set.of("quiet")).hooks())
        .containsExactly(
            new HookStats.Row("flaky", true, 2, 1, 40L, 50L, List.of("p2")),
            new HookStats.Row("fine", true, 5, 0, 20L, 900L, List.of("p2", "p4", "p3")),
            new HookStats.Row("quiet", false, 0, 0, null, null, List.of()));
  }
}

package dev.podwright.nodes.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class KernelFaultTest {
  private static final CompiledNodeHealthPolicy POLICY =
      Yaml.policies(Yaml.policy("NodeHealthPolicy", "h", "kernelPatterns: [peermem]"))
          .ofType(CompiledNodeHealthPolicy.class)
          .get(0);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "               NVRM: fallen off the bus and is not responding to commands.",
        "Jan  2 03:04:05 gpu-1 kernel: [  912.100200] NVRM: fallen off the bus and is not responding to commands.",
        "NVRM: The NVIDIA GPU 0000:4a:00.0\\x0aNVRM: (PCI ID: 10de:2330) installed in this system has\\x0aNVRM: fallen off the bus and is not responding to commands.",
        "NVRM: Xid (PCI:0000:01:00): 151, pid=7, name=python, key rotation"
      })
  void theseAreTheDriversOwnFaults(String line) {
    assertThat(POLICY.faultInKernelLine(line).orElseThrow().isDriversOwn()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nvidia-peermem nv_get_p2p_free_callback:127 ERROR detected invalid context, skipping further processing",
        "[ 912.100200] nvidia-peermem: invalid context",
        "Jan  2 03:04:05 gpu-1 kernel: [Tue Jan  2 03:04:05 2030] nvidia-peermem: invalid context"
      })
  void aPatternMatchesTheKernelsOwnWords(String line) {
    assertThat(POLICY.faultInKernelLine(line).orElseThrow().isDriversOwn()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "peermem[4711]: segfault at 0 ip 000055d0 sp 00007ffc error 4 in a.out[55d0+1000]",
        "peermem [4711]: segfault at 0 ip 000055d0 sp 00007ffc error 4",
        "traps: peermem[4711] general protection fault ip:55d0 sp:7ffc error:0",
        "peermem invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=999",
        "Memory cgroup out of memory: Killed process 4711 (peermem) total-vm:1kB",
        "oom_reaper: reaped process 4711 (peermem), now anon-rss:0kB",
        "oom-kill:constraint=CONSTRAINT_MEMCG,task=peermem,pid=4711,uid=0",
        "[   4711]  1000  4711   1024   12   4096   0   999 peermem",
        "CPU: 3 PID: 4711 Comm: peermem Not tainted 6.8.0",
        "INFO: task peermem:4711 blocked for more than 120 seconds.",
        "task:peermem state:D stack:0 pid:4711",
        "watchdog: BUG: soft lockup - CPU#3 stuck for 22s! [peermem:4711]",
        "peermem (4711): drop_caches: 3",
        "process 'data/peermem' started with executable stack",
        "audit: type=1400 audit(1.2:3): apparmor=\"DENIED\" name=\"/peermem\" comm=\"cat\"",
        "x86/split lock detection: #AC: peermem/4711 took a split_lock trap at address: 0x1",
        "NVRM: Xid (PCI:0000:01:00): 13, pid=4711, name=peermem, Graphics Exception",
        "NVRM: Xid (PCI:0000:01:00): 13, pid=4711, name=<unknown>peermem, Graphics Exception",
        "audit: name=\"NVRM: fallen off the bus and is not responding\""
      })
  void aLineThatQuotesAProcessIsNoEvidence(String line) {
    assertThat(POLICY.faultInKernelLine(line)).isEmpty();
  }

  @Test
  void theShippedDetectorRulesAreAnchoredAndSetTheConditionOnlyForHardwareFaults()
      throws IOException {
    JsonNode rules =
        Json.MAPPER
            .readTree(Files.readString(Path.of("policies/problem-detector/gpu-monitor.json")))
            .get("rules");
    Function<String, List<String>> reasons =
        line ->
            rules
                .valueStream()
                .filter(
                    rule ->
                        Pattern.compile(Json.text(rule, "pattern") + "\\z").matcher(line).find())
                .map(rule -> Json.text(rule, "type"))
                .toList();
    for (int code = 1; code < 200; code++) {
      String line = "NVRM: Xid (PCI:0000:01:00): " + code + ", pid=1";
      assertThat(reasons.apply(line).contains("permanent"))
          .as(line)
          .isEqualTo(POLICY.faultInKernelLine(line).isPresent());
      assertThat(reasons.apply(line)).contains("temporary");
      assertThat(reasons.apply("audit: name=" + line)).isEmpty();
    }
  }
}

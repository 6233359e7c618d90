package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;

import dev.podwright.bench.Load;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** What hooks add to a pod's start. */
@Installed({Testbed.OPTIONS_OFF, "--set=hooks.onNodes=true"})
class HookBenchmark extends OnInstallation {
  private static final int ROUNDS = 15;

  @Test
  void fromTheCreateToTheWorkloadsFirstLine() {

    kubectl("delete", "startuphook", policyName("h")).ok();
    kubectl("create", "secret", "generic", "key", "--from-literal=key=x").ok();
    ObjectNode hook =
        confined(
            hook(
                "full",
                "export KEY=$(cat $PODWRIGHT_FILES/key/key); date >$PODWRIGHT_SCRATCH/began",
                "match: {podSelector: {matchLabels: {hook: full}}}\nonNodes: {kubernetes.io/os: linux}\nlogTiming: true\nfiles: [{name: key, secret: key}]"));
    applyPolicies(
        hook.toString(),
        hook("plain", "export A=1", "match: {podSelector: {matchLabels: {hook: plain}}}"));
    Map<String, List<Double>> seconds = new TreeMap<>();
    // The first two rounds bring the image to the nodes.
    for (int round = -2; round < ROUNDS; round++) {
      for (String kind : List.of("none", "plain", "full")) {
        double taken = start(kind, kind + round);
        if (round >= 0) {
          seconds.computeIfAbsent(kind, key -> new ArrayList<>()).add(taken);
        }
      }
    }
    seconds.forEach(
        (kind, times) -> System.out.printf("%s: %.2f s %s%n", kind, Load.median(times), times));
  }

  /** By the time that the runtime gave the line. The nodes share this machine's clock. */
  private double start(String hook, String name) {
    ObjectNode pod = shellPod("echo started");
    pod.withObject("/metadata").put("name", name).putObject("labels").put("hook", hook);
    Instant created = Instant.now();
    cluster.api().create(namespace, pod).ok();
    awaitPhase(name, "Succeeded");
    String line =
        kubectl("logs", name, "-c", "main", "--timestamps")
            .ok()
            .lines()
            .filter(text -> text.endsWith(" started"))
            .findFirst()
            .orElseThrow();
    return Duration.between(created, Instant.parse(line.split(" ", 2)[0])).toMillis() / 1000.0;
  }
}

package dev.podwright.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.catalog.Catalog;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.policy.Policies;
import dev.podwright.review.Lookups;
import dev.podwright.review.Reviewer;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKinds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What ten times as much of one thing costs a pod's two reviews. Run by src/test/bench/run. */
class ScalingBenchmark {
  private static final int ROUNDS = 9;
  private static final Duration ROUND = Duration.ofMillis(300);
  private static final String ONLY =
      Yaml.imagePolicy("only", "allow: [m.io]\nrewrite: [{from: a.io, to: m.io}]");
  private static final String HOOK = Yaml.hook("h", "script: x");

  private final Reviewer reviewer =
      new Reviewer(
          Catalog.STANDARD.pipeline(Reviews.helper(Reviews.HELPER)),
          WorkloadKinds.STANDARD,
          Lookups.OFFLINE);

  private record Case(Policies policies, ObjectNode pod) {}

  private static IntFunction<Case> policies(IntFunction<String> policy) {
    return count ->
        new Case(
            Yaml.policies(
                Stream.concat(Stream.of(ONLY, HOOK), IntStream.range(0, count).mapToObj(policy))
                    .toArray(String[]::new)),
            pod(2));
  }

  private static String lock(int i) {
    return Yaml.policy(
        "PodDefaults",
        "d" + i,
        "overridable: []\npodConfig: {metadata: {labels: {k%1$d: v}}, spec: {containers: [{name: '*', env: [{name: V%1$d, value: v}]}]}}"
            .formatted(i));
  }

  private static ObjectNode pod(int containers) {
    ObjectNode pod = Yaml.podOf("x");
    ArrayNode list = Yaml.spec(pod).putArray("containers");
    IntStream.range(0, containers)
        .forEach(
            i ->
                list.addObject()
                    .put("name", "c" + i)
                    .put("image", "a.io/x:" + i)
                    .putArray("command")
                    .add("run"));
    return pod;
  }

  @Test
  void tenTimesAsMuch() {
    Map<String, IntFunction<Case>> cases = new LinkedHashMap<>();
    cases.put("ImagePolicies", policies(i -> Yaml.imagePolicy("p" + i, "deny: [q.io/t" + i + "]")));
    cases.put("StartupHooks", policies(i -> Yaml.hook("h" + i, "script: x")));
    cases.put(
        "ImagePolicies in Warn mode",
        policies(i -> Yaml.imagePolicy("p" + i, "mode: Warn\nallow: [q.io/t" + i + "]")));
    cases.put("PodDefaults in Warn mode", policies(i -> lock(i) + "  mode: Warn"));
    cases.put(
        "exceptions with images",
        policies(
            i ->
                Yaml.policy(
                    "PolicyException",
                    "e" + i,
                    "reason: r\nimages: [q.io/t"
                        + i
                        + "]\npolicies: [{kind: ImagePolicy, name: only}]")));
    cases.put("locked PodDefaults", policies(ScalingBenchmark::lock));
    cases.put("containers", count -> new Case(Yaml.policies(ONLY, HOOK, lock(0)), pod(count)));
    cases.forEach(
        (name, make) -> {
          Case few = make.apply(50);
          Case many = make.apply(500);
          List<Double> fewTimes = new ArrayList<>();
          List<Double> manyTimes = new ArrayList<>();
          for (int round = 0; round < 2 * ROUNDS; round++) {
            fewTimes.add(millis(few));
            manyTimes.add(millis(many));
          }
          // The first half warms up.
          double before = Load.median(fewTimes.subList(ROUNDS, 2 * ROUNDS));
          double after = Load.median(manyTimes.subList(ROUNDS, 2 * ROUNDS));
          System.out.printf(
              "50 %s: %.2f ms; 500: %.2f ms; %.1f times%n", name, before, after, after / before);
        });
  }

  private double millis(Case of) {
    long start = System.nanoTime();
    int count = 0;
    do {
      Decision mutated = review(Stage.MUTATE, of.pod(), of.policies());
      assertThat(review(Stage.VALIDATE, mutated.object(), of.policies()).allowed()).isTrue();
      count++;
    } while (System.nanoTime() - start < ROUND.toNanos());
    return (System.nanoTime() - start) / 1e6 / count;
  }

  private Decision review(Stage stage, ObjectNode pod, Policies policies) {
    return reviewer
        .review(
            stage,
            Submission.create(WorkloadKinds.POD, "research", pod),
            policies,
            Duration.ofMinutes(1),
            Runnable::run)
        .join();
  }
}

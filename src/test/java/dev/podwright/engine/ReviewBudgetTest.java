package dev.podwright.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.policy.AppliedPolicies;
import dev.podwright.support.Operators;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.MalformedWorkloadException;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class ReviewBudgetTest {
  private static ObjectNode pod(int containers, IntFunction<String> image) {
    ObjectNode pod = Yaml.podOf("x");
    ArrayNode list = Yaml.spec(pod).putArray("containers");
    for (int i = 0; i < containers; i++) {
      list.addObject().put("name", "c" + i).put("image", image.apply(i));
    }
    return pod;
  }

  private static ObjectNode jobSet(int templates, ObjectNode pod) {
    ObjectNode set =
        Yaml.object("{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: s}}");
    for (int i = 0; i < templates; i++) {
      set.withArray("/spec/replicatedJobs")
          .addObject()
          .put("name", "j" + i)
          .withObject("/template/spec/template")
          .set("spec", pod.get("spec").deepCopy());
    }
    return set;
  }

  private static void assertRefused(Reviews reviews, ObjectNode workload, String limit) {
    assertThatThrownBy(() -> reviews.review(Stage.OFFLINE, null, workload))
        .isInstanceOf(MalformedWorkloadException.class)
        .hasMessageContaining(limit);
  }

  @Test
  void aLongEntrypointIsNotCopiedIntoEveryContainer() {
    Reviews reviews =
        Reviews.under(Yaml.hook("h", "script: x"))
            .withImage("a.io/words:1", Collections.nCopies(10_000, "a"), List.of());
    assertRefused(reviews, pod(500, i -> "a.io/words:1"), "which is the limit");
    assertThat(reviews.create(pod(2, i -> "a.io/words:1")).denials()).isEmpty();
    assertRefused(
        reviews.withImage("a.io/long:1", List.of("a".repeat(100_000)), List.of()),
        pod(20, i -> "a.io/long:1"),
        "1536 KiB in one pod");
  }

  @Test
  void defaultsAreNotCopiedWithoutEnd() {
    String env = IntStream.range(0, 500).mapToObj(i -> "{name: V" + i + "}").collect(joining(", "));
    Reviews reviews =
        Reviews.under(
            Yaml.policy(
                "PodDefaults",
                "d",
                "podConfig: {spec: {containers: [{name: '*', env: [" + env + "]}]}}"));
    assertRefused(reviews, pod(500, i -> "x"), "1000000 steps");
    assertThat(reviews.create(pod(10, i -> "x")).denials()).isEmpty();
  }

  @Test
  void theTemplatesOfOneWorkloadShareTheLimits() {
    assertRefused(Reviews.under(), jobSet(501, pod(1, i -> "x")), "500 pod templates");
    assertRefused(Reviews.under(), jobSet(5, pod(401, i -> "x")), "2000 containers");
    assertRefused(
        Reviews.under(),
        Yaml.annotated(jobSet(500, pod(1, i -> "x")), "source-records", "x".repeat(200_000)),
        "16 MiB");
    assertRefused(
        Reviews.under(Yaml.hook("h", "script: " + "x".repeat(60_000))),
        jobSet(500, Yaml.podOf("x")),
        "16 MiB");
    assertThat(
            Reviews.under(Yaml.hook("h", "script: x"))
                .create(jobSet(500, Yaml.podOf("x")))
                .denials())
        .isEmpty();
  }

  @Test
  void lookUpsStopAtTheirLimit() {
    Reviews reviews = Reviews.under(Yaml.imagePolicy("p", "pinDigest: true"));
    assertRefused(reviews, pod(300, i -> "a.io/x:" + i), "256 look-ups");
    assertThat(reviews.lookedUp).hasSize(ReviewBudget.MAX_LOOKUPS);
  }

  @Test
  void aTrainJobsVariablesAreNotCopiedWithoutEnd() {
    ObjectNode job = Operators.trainJob("{image: x}");
    for (int i = 0; i < 60_000; i++) {
      job.withArray("/spec/trainer/env").addObject().put("name", "V" + i);
    }
    assertRefused(Reviews.under(), job, "100000 values");
  }

  @Test
  void everyPolicyIsNamedHoweverManyFindingsThereAre() {
    String[] policies =
        IntStream.range(0, 20)
            .mapToObj(i -> Yaml.imagePolicy("p" + i, "allow: [m.io]"))
            .toArray(String[]::new);
    List<Finding> findings =
        Reviews.under(policies).review(Stage.VALIDATE, null, pod(500, i -> "x")).findings();
    assertThat(findings).hasSize(1000);
    assertThat(findings.stream().map(Finding::policy).distinct()).hasSize(20);
  }

  @Test
  void aThousandExceptionsCostOneSimulation() {
    String[] documents =
        Stream.concat(
                Stream.of(Yaml.imagePolicy("only", "allow: [m.io]")),
                IntStream.range(0, 1000)
                    .mapToObj(
                        i ->
                            Yaml.policy(
                                "PolicyException",
                                "e" + i,
                                "reason: r\nimages: [quay.io/t"
                                    + i
                                    + "]\npolicies: [{kind: ImagePolicy, name: only}]")))
            .toArray(String[]::new);
    assertThat(new AppliedPolicies(Yaml.policies(documents).all(), Reviews.NOW).notEnforced())
        .hasSize(1);
    assertThat(Reviews.under(documents).create(Yaml.podOf("quay.io/t777/x:1")).findings())
        .extracting(Finding::exceptedBy)
        .containsExactly("PolicyException/e777");
  }
}

package dev.podwright.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.GeneratedCases;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import tools.jackson.databind.node.ObjectNode;

/** Every way to ask about a generated workload gets the answer that enforcing gives its pods. */
class StagesAgreeTest {
  private static final String SEED = "20270101";
  private static final int TRIES = 300;

  /** Only images under "team" are missing from the registries. */
  private static Reviews under(List<ObjectNode> policies) {
    var reviews =
        Reviews.under(
            policies.stream()
                .map(ObjectNode::toString)
                .map(json -> "---\n" + json)
                .toArray(String[]::new));
    for (String image : List.of("a.test/x:1", "m.test/x:1", "m.test/x")) {
      reviews.withImage(image, List.of("/entrypoint"), List.of());
    }
    return reviews;
  }

  private static Set<String> policiesAt(Reviews.Outcome outcome, Finding.Level level) {
    return outcome.findings().stream()
        .filter(finding -> finding.level() == level)
        .map(Finding::policy)
        .collect(Collectors.toSet());
  }

  @Property(seed = SEED, tries = TRIES)
  void aTemplateGetsItsPodsVerdictFromTheWebhookAndOffline(@ForAll Random random) {
    var cases = new GeneratedCases(random);
    List<ObjectNode> policies = cases.policies("", true);
    Reviews reviews = under(policies);
    ObjectNode workload = cases.workloadOf(cases.pod(true));
    String input = policies + "\n" + workload;

    Reviews.Outcome pod = reviews.create(GeneratedCases.podOf(workload));
    Reviews.Outcome template = reviews.create(workload);
    Reviews.Outcome offline = reviews.review(Stage.OFFLINE, null, workload);

    for (Reviews.Outcome other : List.of(template, offline)) {
      assertThat(policiesAt(other, Finding.Level.DENY))
          .as(input)
          .isEqualTo(policiesAt(pod, Finding.Level.DENY));
    }
    if (pod.denials().isEmpty()) {
      assertThat(Yaml.spec(reviews.create(GeneratedCases.podOf(template.object())).admitted()))
          .as(input)
          .isEqualTo(Yaml.spec(pod.object()));
      assertThat(GeneratedCases.withoutTaskType(Yaml.spec(offline.object())))
          .as(input)
          .isEqualTo(GeneratedCases.withoutTaskType(Yaml.spec(pod.object())));
    }
  }

  @Property(seed = SEED, tries = TRIES)
  void warnAndAuditSayWhatEnforceThenDoes(@ForAll Random random) {
    var cases = new GeneratedCases(random);
    List<ObjectNode> policies = cases.policies("", true);
    ObjectNode workload = cases.workloadOf(cases.pod(true));
    Reviews.Outcome enforced = under(policies).create(workload);
    Reviews.Outcome enforcedPod = under(policies).create(GeneratedCases.podOf(workload));
    ObjectNode tried = policies.get(random.nextInt(3));
    boolean warns = random.nextBoolean();
    tried.withObject("/spec").put("mode", warns ? "Warn" : "Audit");
    String input = policies + "\n" + workload;

    Reviews.Outcome trial = under(policies).create(workload);
    if (!trial.denials().isEmpty()) {
      return; // By the other policies, so the submitter hears of those.
    }
    List<Finding> said =
        trial.findings().stream()
            .filter(
                finding -> finding.level() == (warns ? Finding.Level.WARN : Finding.Level.AUDIT))
            .filter(finding -> finding.policy().startsWith(Json.text(tried, "kind")))
            .toList();
    boolean predictsDenial =
        said.stream()
            .anyMatch(
                finding ->
                    finding.reason() != Finding.Reason.CHANGE
                        && finding.reason() != Finding.Reason.NO_EFFECT);
    assertThat(predictsDenial)
        .as("%s%n%s%n%s", said, enforced.denials(), input)
        .isEqualTo(!enforced.denials().isEmpty());
    if (!predictsDenial) {
      ObjectNode without = under(policies).create(GeneratedCases.podOf(workload)).admitted();
      assertThat(said.stream().anyMatch(finding -> finding.reason() == Finding.Reason.CHANGE))
          .as("%s%n%s", said, input)
          .isEqualTo(!without.equals(enforcedPod.object()));
    }
  }

  @Property(seed = SEED, tries = TRIES)
  void theScanFindsWhatEnforceWouldDenyAndNothingThatItAdmitted(@ForAll Random random) {
    var cases = new GeneratedCases(random);
    List<ObjectNode> policies = cases.policies("", true);
    Reviews reviews = under(policies);
    ObjectNode pod = cases.pod(true);
    String input = policies + "\n" + pod;

    Reviews.Outcome enforced = reviews.create(pod);
    Reviews.Outcome older = reviews.review(Stage.SCAN, null, pod);

    assertThat(policiesAt(older, Finding.Level.DENY))
        .as(input)
        .containsAll(policiesAt(enforced, Finding.Level.DENY));
    if (enforced.denials().isEmpty()) {
      assertThat(reviews.review(Stage.SCAN, null, enforced.object()).denials()).as(input).isEmpty();
      if (enforced.object().equals(pod)) {
        assertThat(older.denials()).as(input).isEmpty();
      }
    }
  }
}

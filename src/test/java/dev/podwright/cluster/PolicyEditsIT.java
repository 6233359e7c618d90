package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Annotations;
import dev.podwright.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Policies are edited while pods are on their way from one webhook to the other. */
@OnControlPlane
@Installed(OnInstallation.TWO_REPLICAS)
@Tag(ReplicasSuite.TAG)
class PolicyEditsIT extends OnInstallation {

  /** No version of these three admits a pod that was mutated under another. */
  private List<String> edition(int number) {
    return List.of(
        mirrorPolicy().replace(cluster.registry(), "mirror" + number + ".test"),
        hook("extra", "true", "containers: [" + (number % 2 == 0 ? "main" : "other") + "]"),
        Yaml.policy(
            "PodDefaults",
            "d",
            "locked: [metadata]\npodConfig: {metadata: {labels: {edit: e" + number + "}}}"));
  }

  private String save(String document) {
    return cluster.api().apply("", confined(document)).text();
  }

  private double retries() {
    return cluster.metricTotal("podwright_review_duration_seconds_count{outcome=\"retry\"");
  }

  /** Each kind has a watch of its own, so replicas hear of these edits in different orders. */
  @Test
  void editsToSeveralKindsAtOnceAndOneThatIsUnusableFailNoRequest() {
    int edits = TestCluster.LONG ? 200 : 15;

    double before = retries();
    assertNoRequestFailsDuring(
        () -> {
          applyPolicies(edition(0).toArray(String[]::new));
          edit(edits, Duration.ofMillis(200));
          saveUnchecked(hook("h", "if then", ""));
          kubectl("wait", "--for=condition=Ready=False", "startuphook/" + policyName("h")).ok();
        });
    assertThat(Yaml.image(submit(Yaml.podOf("old.test/x:1"))))
        .isEqualTo("mirror" + edits + ".test/x:1");
    System.out.println(retries() - before + " requests were sent again by their client");
  }

  private void edit(int edits, Duration pause) {
    for (int i = 1; i <= edits; i++) {
      List<String> documents = edition(i);
      inParallel(documents.size(), n -> save(documents.get(n)));
      LockSupport.parkNanos(pause.toNanos());
    }
  }

  /** Real kubectl, with its own retries. Each pod that is stored has one edition's mirror. */
  @Test
  void kubectlCompletesWhilePoliciesAreEdited() {

    applyPolicies(edition(0).toArray(String[]::new));
    ObjectNode pod = Yaml.podOf("old.test/x:1");
    pod.putObject("metadata").put("generateName", "p-");
    var editing =
        CompletableFuture.runAsync(
            () -> edit(25, Duration.ofMillis(200)), task -> new Thread(task).start());
    int submitted = 0;
    do {
      send((pod + "\n---\n").repeat(10), "create").ok();
      submitted += 10;
    } while (!editing.isDone());
    editing.join();
    assertThat(get("pods").get("items"))
        .hasSize(submitted)
        .allSatisfy(stored -> assertThat(Yaml.image(stored)).matches("mirror\\d+\\.test/x:1"));
    assertThat(denialEvents()).isEmpty();
  }

  /** As when no replica answered at the time that it was saved. */
  private void saveUnchecked(String document) {
    try {
      checkPoliciesThatMatch("{\"matchLabels\": {\"no\": \"such\"}}");
      TestCluster.eventually(() -> send(confined(document), "apply").ok());
    } finally {
      checkPoliciesThatMatch("{}");
    }
  }

  private void checkPoliciesThatMatch(String selector) {
    kubectl(
            "patch",
            "validatingwebhookconfiguration",
            "podwright",
            "--type=json",
            "-p",
            "[{\"op\": \"add\", \"path\": \"/webhooks/3/objectSelector\", \"value\": %s}]"
                .formatted(selector))
        .ok();
  }

  @Test
  void kubectlTriesAgainWhenItIsToldToAndAForgedRecordGetsNothingIn() {
    ObjectNode pod = Yaml.podOf("q.test/x:1");
    pod.withObject("/metadata/annotations")
        .put(
            Annotations.ORIGINAL_IMAGES,
            "{\"main\": {\"submitted\": \"old.test/x:1\", \"admitted\": \"q.test/x:1\"}}");
    applyPolicies(edition(1).get(0));
    assertThat(send(pod, "create", "-v=6").refused())
        .containsSubsequence("429 Too Many Requests", "403 Forbidden", "Error from server")
        .contains("is not from an allowed source");
    TestCluster.eventually(() -> assertThat(denialEvents()).hasSize(1));
    assertThat(denialEvents().get(0).has("series")).as("more than one denial").isFalse();
  }
}

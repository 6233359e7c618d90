package dev.podwright.hooks.admission;

import static dev.podwright.support.Reviews.DIGEST;
import static dev.podwright.support.Yaml.container;
import static dev.podwright.support.Yaml.helper;
import static dev.podwright.support.Yaml.hook;
import static dev.podwright.support.Yaml.pod;
import static dev.podwright.support.Yaml.podOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageCommands;
import dev.podwright.engine.Stage;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class HookFeatureTest {
  private static final String HOOK = hook("default", "script: echo hi");
  private static final String NO_COMMAND = "containers: [{name: main, image: 'a.io/x:1'}]";
  private static final Answer<ImageCommands> DOWN =
      new Answer.Failed<>("a.io did not answer in time", true);

  private static List<String> plan(JsonNode workload, String... options) {
    return Json.strings(helper(workload).path("args")).stream()
        .filter(
            argument ->
                Stream.of(options).anyMatch(option -> argument.startsWith("--" + option + "=")))
        .toList();
  }

  @Test
  void hooksRunByPriorityThenNameInTheContainersThatTheyName() {
    ObjectNode admitted =
        Reviews.under(
                hook("b", "script: x"),
                hook("a", "script: x\nexcludeContainers: [metrics]"),
                hook("z", "script: x\npriority: -1\ncontainers: ['train*']"))
            .create(
                pod(
                    "containers: [{name: trainer, image: x, command: [x]}, {name: metrics, image: x, command: [x]}]"))
            .admitted();
    assertThat(plan(admitted, "container", "run"))
        .containsExactly(
            "--container=trainer",
            "--run=z",
            "--run=a",
            "--run=b",
            "--container=metrics",
            "--run=b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "nodeSelector: {pool: a100}|a100",
        "nodeSelector: {pool: t4}|default",
        "priority: 0|default",
        "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [a100]}]}]}}}|a100",
        "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [a100, t4]}]}]}}}|default"
      })
  void aPoolsHookReplacesTheClusters(String placement, String runs) {
    var reviews =
        Reviews.under(
            HOOK,
            hook("a100", "script: x\nreplaces: [default]\nmatch: {nodeSelector: {pool: a100}}"));
    assertThat(
            plan(
                reviews
                    .create(pod(placement + "\ncontainers: [{name: a, image: x, command: [x]}]"))
                    .admitted(),
                "run"))
        .containsExactly("--run=" + runs);
  }

  @Test
  void noMistakeInReplacesLeavesAPodWithoutHooks() {
    assertThat(
            plan(
                Reviews.under(
                        hook("a", "script: x\nreplaces: [b]"),
                        hook("b", "script: x\nreplaces: [a]"))
                    .create(podOf("x"))
                    .admitted(),
                "run"))
        .containsExactly("--run=a", "--run=b");
    Reviews.Outcome trial =
        Reviews.under(HOOK, hook("new", "script: x\nmode: Warn\nreplaces: [default]"))
            .create(podOf("x"));
    assertThat(plan(trial.admitted(), "run")).containsExactly("--run=default");
    assertThat(trial.warnings())
        .containsExactly(
            "StartupHook/new: spec.containers[0]: \"main\" would run this hook before its command.");
  }

  @Test
  void aContainerWithACommandNeedsNoLookUpAndKeepsItsImage() {
    var reviews = Reviews.under(HOOK);
    assertThat(Yaml.image(reviews.create(podOf("a.io/x:1")).admitted())).isEqualTo("a.io/x:1");
    assertThat(reviews.lookedUp).isEmpty();
  }

  @Test
  void anUnknownEntrypointDeniesOrIsSkipped() {
    assertThat(Reviews.under(HOOK).otherImages(DOWN).create(pod(NO_COMMAND)).denials())
        .containsExactly(
            "StartupHook/default: spec.containers[0].image: \"a.io/x:1\" has an entrypoint that could not be read (a.io did not answer in time), so the hook cannot run before it. Give the container a command, or submit it again shortly.");
    Reviews.Outcome skipped =
        Reviews.under(HOOK + "  onUnknownEntrypoint: Skip").create(pod(NO_COMMAND));
    assertThat(skipped.admitted()).isEqualTo(pod(NO_COMMAND));
    assertThat(skipped.warnings())
        .singleElement()
        .asString()
        .contains("(the registry does not have it), so the hook is skipped");
  }

  @Test
  void aJobsPodKeepsItsHooksWhileTheRegistryIsDown() {
    ObjectNode admitted =
        Reviews.under(HOOK)
            .withImage("a.io/x:1", List.of("/run", "$$"), List.of("$(X)"))
            .create(pod(NO_COMMAND))
            .admitted();
    assertThat(Reviews.under(HOOK).otherImages(DOWN).create(admitted).admitted())
        .isEqualTo(admitted);
    container(admitted).put("image", "a.io/x:1@" + Reviews.OTHER_DIGEST);
    assertThat(Reviews.under(HOOK).otherImages(DOWN).create(admitted).denials()).hasSize(1);
  }

  @Test
  void aRecordedEntrypointIsNotTrustedWhileTheRegistryAnswers() {
    ObjectNode forged =
        Reviews.under(HOOK)
            .withImage("a.io/x:1", List.of("/forged"), List.of())
            .create(pod(NO_COMMAND))
            .admitted();
    assertThat(
            plan(
                Reviews.under(HOOK)
                    .withImage("a.io/x:1", List.of("/real"), List.of())
                    .create(forged)
                    .admitted(),
                "entrypoint",
                "image-digest"))
        .containsExactly("--image-digest=" + DIGEST, "--entrypoint=/real");
  }

  @Test
  void whatWasInjectedIsReplacedOrTakenOutAsThePoliciesNowAsk() {
    ObjectNode submitted = podOf("x");
    submitted
        .withObject("/metadata/annotations")
        .put("cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes", "scratch");
    ObjectNode admitted = Reviews.under(HOOK).create(submitted).admitted();
    assertThat(admitted.at("/metadata/annotations").values())
        .extracting(JsonNode::stringValue)
        .containsExactly("scratch,podwright-init,podwright-scratch", "StartupHook/default");
    var changed = Reviews.under(hook("other", "script: echo other"));
    assertThat(changed.create(admitted).admitted()).isEqualTo(changed.create(submitted).admitted());
    assertThat(Reviews.under().create(admitted).admitted()).isEqualTo(submitted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Pod|||Pod",
        "Job|||Job",
        "Pod|Job||Job",
        "Job|CronJob||CronJob",
        "Pod|ReplicaSet|pod-template-hash|Deployment",
        "Pod|ReplicaSet||ReplicaSet",
        "Pod|StatefulSet||StatefulSet",
        "Deployment|Application||Deployment",
        "Pod|$(X)||$$(X)"
      })
  void theTaskTypeIsTheKindOfWorkload(String kind, String owner, String label, String taskType) {
    ObjectNode workload = Yaml.workload(kind, podOf("x"));
    if (owner != null) {
      workload
          .withArray("/metadata/ownerReferences")
          .addObject()
          .put("kind", owner)
          .put("controller", true);
    }
    if (label != null) {
      workload.withObject("/metadata/labels").put(label, "1");
    }
    assertThat(
            helper(Reviews.under(HOOK).review(Stage.OFFLINE, null, workload).admitted())
                .at("/env/0/value")
                .stringValue())
        .isEqualTo(taskType);
  }

  @ParameterizedTest
  @ValueSource(strings = {"os: {name: windows}", "nodeSelector: {kubernetes.io/os: windows}"})
  void aWindowsPodGetsImageChecksAndAWarningButNoHelper(String windows) {
    var reviews = Reviews.under(HOOK, Yaml.imagePolicy("a", "allow: [a.io]"));
    ObjectNode pod = pod(windows + "\n" + NO_COMMAND);
    assertThat(reviews.create(pod).admitted()).isEqualTo(pod);
    assertThat(reviews.create(pod).warnings())
        .containsExactly(
            "StartupHook/default: spec.containers[0]: \"main\" starts without this hook, because hooks need Linux and this is a Windows pod.");
    assertThat(reviews.create(pod(windows + "\ncontainers: [{name: a, image: q.io/x}]")).denials())
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{}|{}|",
        "{runAsUser: 1000}|{}|",
        "{runAsUser: 0}|{}|65532",
        "{}|{runAsUser: 0}|",
        "{runAsUser: 0}|{runAsUser: 7}|7"
      })
  void theHelperNeverRunsAsRoot(String podContext, String containerContext, Integer user) {
    JsonNode context =
        helper(
                Reviews.under(HOOK)
                    .create(
                        pod(
                            "securityContext: "
                                + podContext
                                + "\ncontainers: [{name: a, image: x, command: [x], securityContext: "
                                + containerContext
                                + "}]"))
                    .admitted())
            .get("securityContext");
    assertThat(context.path("runAsUser").intValue(-1)).isEqualTo(user == null ? -1 : user);
    assertThat(context.path("runAsNonRoot").booleanValue()).isTrue();
  }

  @Test
  void aScriptWithAnyWindowsLineEndIsTheScriptWithout() {
    ObjectNode plain =
        Reviews.under(Yaml.hook("h", "script: \"a \\\\\\n b\\nc\""))
            .create(Yaml.podOf("x"))
            .admitted();
    assertThat(
            Reviews.under(Yaml.hook("h", "script: \"a \\\\\\r\\n b\\r\\r\\nc\\r\""))
                .create(Yaml.podOf("x"))
                .admitted())
        .isEqualTo(plain);
  }

  @Test
  void aPodThatIsExceptedByItsImageCannotTakeAnotherImage() {
    Reviews reviews =
        Reviews.under(
            Yaml.hook("h", "script: x"),
            Yaml.policy(
                "PolicyException",
                "e",
                "reason: r\nimages: [a.io/acme]\npolicies: [{kind: StartupHook, name: h}]"));
    ObjectNode stored = reviews.create(Yaml.podOf("a.io/acme/x:1")).admitted();
    assertThat(reviews.update(stored, Yaml.podOf("a.io/acme/x:2")).denials()).isEmpty();
    assertThat(reviews.update(stored, Yaml.podOf("a.io/mine:1")).denials())
        .singleElement()
        .asString()
        .contains("StartupHook/h", "needs this hook");
    assertThat(reviews.update(Yaml.podOf("a.io/old:1"), Yaml.podOf("a.io/old:2")).denials())
        .as("a pod that is older than the hook")
        .isEmpty();
  }

  @Test
  void theInitContainerFollowsASuspendedJobsResources() {
    Reviews reviews = Reviews.under(Yaml.hook("h", "script: x"));
    ObjectNode stored =
        reviews
            .create(
                Yaml.workload(
                    "Job",
                    Yaml.pod(
                        "containers: [{name: main, image: x, command: [x], resources: {requests: {cpu: '8'}}}]")))
            .admitted();
    ObjectNode lowered = stored.deepCopy();
    Yaml.container(lowered).withObject("/resources/requests").put("cpu", "2");
    assertThat(helper(reviews.update(stored, lowered).admitted()).get("resources"))
        .isEqualTo(Yaml.object("requests: {cpu: '2'}"));
  }
}

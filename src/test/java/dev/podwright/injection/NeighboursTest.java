package dev.podwright.injection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Stage;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Pods that other webhooks and controllers have a hand in. {@code NeighboursIT} runs some. */
class NeighboursTest extends OnScripts {
  private static final String HOOK = Yaml.hook("h", "script: echo hook");
  private static final String COMMANDLESS = "containers: [{name: main, image: a.io/x:1%s}]";

  private static Reviews under(String... policies) {
    return Reviews.under(policies).withImage("a.io/x:1", List.of("echo"), List.of("workload"));
  }

  /** As vault-env does, behind the command, or as Argo's executor does, within it. */
  private static ObjectNode behind(String program, ObjectNode pod, boolean inArgs) {
    ObjectNode container = Yaml.container(pod);
    List<String> words =
        new ArrayList<>(List.of("sh", "-c", "echo " + program + "; exec \"$@\"", "-"));
    List<String> moved = new ArrayList<>(Json.strings(container.get("command")));
    if (inArgs) {
      moved.addAll(Json.strings(container.path("args")));
      container.set("args", Json.array(moved));
    } else {
      words.addAll(moved);
    }
    container.set("command", Json.array(words));
    return pod;
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", args: [workload]", ", command: [echo], args: [workload]"})
  void hooksRunOnceBeforeAnyNumberOfOtherWrappers(String fields) {
    Reviews reviews = under(HOOK);
    ObjectNode once = reviews.create(Yaml.pod(COMMANDLESS.formatted(fields))).admitted();
    ObjectNode twice = reviews.create(behind("inner", once, true)).admitted();
    ObjectNode thrice = reviews.create(behind("outer", twice, false)).admitted();
    assertThat(reviews.create(thrice).admitted()).isEqualTo(thrice);
    assertThat(run(reviews, thrice).ok()).isEqualTo("hook\nouter\ninner\nworkload\n");
  }

  @Test
  void aWrappedCommandStillStartsAfterItsHookWasDeleted() {
    ObjectNode pod =
        behind("other", under(HOOK).create(Yaml.pod(COMMANDLESS.formatted(""))).admitted(), true);
    assertThat(run(under(), pod).ok()).isEqualTo("other\nworkload\n");
  }

  @Test
  void thePrefixAmongTheArgumentsSkipsNoHook() {
    ObjectNode forged = behind("own", under(HOOK).create(Yaml.podOf("a.io/x:1")).admitted(), true);
    assertThat(under(HOOK).review(Stage.VALIDATE, null, forged).denials())
        .anyMatch(denial -> denial.contains("would start without this hook"));
  }

  @Test
  void anImageThatIsNeverPulledIsPinnedOnlyWhereAPolicyAsksForThat() {
    ObjectNode pod = Yaml.pod(COMMANDLESS.formatted(", imagePullPolicy: Never"));
    ObjectNode admitted = under(HOOK).create(pod).admitted();
    assertThat(Yaml.image(admitted)).isEqualTo("a.io/x:1");
    assertThat(Reviews.under(HOOK).create(admitted).admitted())
        .as("without the registry")
        .isEqualTo(admitted);
    assertThat(
            Yaml.image(
                under(HOOK, Yaml.imagePolicy("p", "pinDigest: true")).create(pod).admitted()))
        .endsWith(Reviews.DIGEST);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "FILLED_LATER"})
  void aPlaceholderIsLeftAloneInATemplateAndJudgedInAPod(String image) {
    Reviews reviews =
        under(
            HOOK,
            Yaml.imagePolicy(
                "p",
                "allow: [a.io]\nrewrite: [{from: docker.io, to: a.io}]\npinDigest: true\nplaceholders: [FILLED_LATER]"));
    ObjectNode pod = Yaml.pod("containers: [{name: main, image: " + image + "}]");
    for (String kind : List.of("Deployment", "Job")) {
      assertThat(reviews.create(Yaml.workload(kind, pod)).admitted())
          .isEqualTo(Yaml.workload(kind, pod));
    }
    assertThat(reviews.review(Stage.MUTATE, null, pod).admitted()).isEqualTo(pod);
    assertThat(reviews.review(Stage.VALIDATE, null, pod).denials())
        .anyMatch(denial -> denial.startsWith("ImagePolicy/p"));
    assertThat(reviews.lookedUp).isEmpty();
  }
}

package dev.podwright.bundles.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Annotations;
import dev.podwright.api.CodeImage;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Stage;
import dev.podwright.support.CosignSigner;
import dev.podwright.support.Operators;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Bundles that nodes pull from a registry. */
class CodeImageTest {
  private static final String TAG = ":layer-" + "ef".repeat(32) + "-2048";
  private static final String CODE = "a.io/code/team" + TAG;
  private static final String PINNED = CodeImage.parse(CODE).orElseThrow().pinned().toString();

  private final Reviews reviews =
      Reviews.under(Yaml.imagePolicy("a", "allow: [a.io/images]\nallowBundles: [a.io/code]"));

  private static ObjectNode running(String code) {
    return Yaml.annotated(
        Yaml.podOf("a.io/images/x:1"), "source-bundle", Reviews.DIGEST, "source-image", code);
  }

  private static ObjectNode init(JsonNode workload, String name) {
    return (ObjectNode) Edits.named(Yaml.spec(workload).path("initContainers"), name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Pod", "Job"})
  void theKubeletPullsItByDigestAndNoClaimOrGateIsNeeded(String kind) {
    ObjectNode submitted = kind.equals("Pod") ? running(CODE) : Yaml.workload(kind, running(CODE));
    ObjectNode admitted = reviews.create(submitted).admitted();

    assertThat(
            Yaml.spec(admitted)
                .get("initContainers")
                .valueStream()
                .map(container -> Json.text(container, "name")))
        .containsExactly("podwright-tools", "podwright-fetch", "podwright-init");
    assertThat(Json.text(init(admitted, "podwright-fetch"), "image")).isEqualTo(PINNED);
    assertThat(Json.text(init(admitted, "podwright-fetch"), "imagePullPolicy")).isEqualTo("Always");
    assertThat(admitted.toString()).doesNotContain("persistentVolumeClaim", "schedulingGates");
    assertThat(reviews.lookedUp).isEmpty();
  }

  @Test
  void aRepositoryForCodeIsNoSourceOfImages() {
    ObjectNode admitted = reviews.create(running(CODE)).admitted();
    ObjectNode asMain = admitted.deepCopy();
    Yaml.container(asMain).put("image", PINNED);
    ObjectNode asOwnInit = admitted.deepCopy();
    asOwnInit
        .withArray("/spec/initContainers")
        .add(
            init(admitted, "podwright-fetch")
                .deepCopy()
                .put("name", "mine")
                .without("volumeMounts"));
    ObjectNode underItsName = Yaml.podOf("a.io/images/x:1");
    underItsName
        .withArray("/spec/initContainers")
        .addObject()
        .put("name", "podwright-fetch")
        .put("image", PINNED);

    for (ObjectNode pod : List.of(asMain, asOwnInit, underItsName)) {
      assertThat(reviews.create(pod).denials())
          .singleElement()
          .asString()
          .contains("is not from an allowed source");
    }
  }

  /** {@code submit} takes the record as the sign that the webhook reviews the namespace. */
  @Test
  void anOperatorsWorkloadIsJudgedAndGetsARecord() {
    for (ObjectNode workload :
        List.of(
            Operators.trainJob("{image: a.io/images/x:1, command: [run]}"),
            Operators.rayJob("a.io/images/x:1"),
            Yaml.podOf("a.io/images/x:1"))) {
      Yaml.annotated(workload, "source-bundle", Reviews.DIGEST, "source-image", CODE);
      assertThat(reviews.create(workload).admitted().findValues(Annotations.SOURCE_RECORDS))
          .isNotEmpty();
      assertThat(
              reviews.create(Yaml.annotated(workload, "source-image", "b.io/code" + TAG)).denials())
          .anyMatch(denial -> denial.contains("is not a repository that code may come from"));
    }
  }

  @Test
  void aDenialSaysWhereCodeMayGo() {
    assertThat(reviews.create(running("a.io/images/code" + TAG)).denials())
        .singleElement()
        .asString()
        .contains(
            "source-image",
            "is not a repository that code may come from",
            "Give --oci a repository under a.io/code.");
    Reviews imagesOnly = Reviews.under(Yaml.imagePolicy("a", "allow: [a.io/images]"));
    assertThat(imagesOnly.create(running(CODE)).denials())
        .singleElement()
        .asString()
        .contains("a.io/images", "allowBundles");
  }

  @Test
  void rewritingPinningAndVerifyingPassOverIt() {
    Reviews strict =
        Reviews.under(
                Yaml.imagePolicy(
                    "a",
                    "rewrite: [{from: a.io/code, to: b.io/code}]\npinDigest: true\nverify: [{images: [a.io], cosign: {publicKeys: [%s]}}]"
                        .formatted(
                            Json.MAPPER.writeValueAsString(
                                "-----BEGIN PUBLIC KEY-----\n"
                                    + Base64.getEncoder()
                                        .encodeToString(
                                            new CosignSigner().keys().getPublic().getEncoded())
                                    + "\n-----END PUBLIC KEY-----"))))
            .withImage("b.io/x:1", Reviews.DIGEST);
    ObjectNode pod = running(CODE);
    Yaml.container(pod).put("image", "b.io/x:1");
    assertThat(Json.text(init(strict.create(pod).admitted(), "podwright-fetch"), "image"))
        .isEqualTo(PINNED);
    assertThat(strict.lookedUp).allMatch(image -> image.startsWith("b.io/x"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{image: a.io/code/evil}",
        "{args: [if=/evil, of=/podwright/busybox]}",
        "{env: [{name: A, value: b}]}",
        "{lifecycle: {postStart: {exec: {command: [/evil]}}}}",
        "{restartPolicy: Always}",
        "{imagePullPolicy: IfNotPresent}",
        "{volumeMounts: []}"
      })
  void aSubmittersEditsOfTheFetchingContainersAreUndone(String edit) {
    ObjectNode admitted = reviews.create(running(CODE)).admitted();
    for (String name : List.of("podwright-tools", "podwright-fetch")) {
      ObjectNode forged = admitted.deepCopy();
      init(forged, name).setAll(Yaml.object(edit));
      assertThat(reviews.create(forged).admitted().get("spec")).isEqualTo(admitted.get("spec"));
    }
  }

  @Test
  void aRunningPodsCodeCannotBeSwappedForAnImage() {
    ObjectNode stored = reviews.create(running(CODE)).admitted();
    ObjectNode update = stored.deepCopy();
    init(update, "podwright-fetch").put("image", "a.io/code/evil:1");
    Reviews.Outcome outcome = reviews.update(stored, update);
    assertThat(
            outcome.denials().isEmpty()
                ? Json.text(init(outcome.object(), "podwright-fetch"), "image")
                : PINNED)
        .isEqualTo(PINNED);
    assertThat(reviews.review(Stage.VALIDATE, stored, update).denials()).isNotEmpty();
  }

  @Test
  void theContainersGoWhenTheAnnotationsDo() {
    ObjectNode copy = reviews.create(running(CODE)).admitted();
    copy.withObject("/metadata").remove("annotations");
    assertThat(reviews.create(copy).admitted().toString())
        .doesNotContain("podwright-fetch", "a.io/code");
  }

  @ParameterizedTest
  @CsvSource({
    "source-image, a.io/code/team:v1, is not the image of a source bundle",
    "source-bundle, named, does not go with a SourceBundle or a claim",
    "source-claim, data, does not go with a SourceBundle or a claim"
  })
  void mistakesAreNamed(String annotation, String value, String problem) {
    assertThat(reviews.create(Yaml.annotated(running(CODE), annotation, value)).denials())
        .anyMatch(denial -> denial.contains(problem));
  }

  @ParameterizedTest
  @CsvSource({"0123abc, true", "'$(id)', false", "main, false"})
  void onlyACommitsNameReachesTheEnvironment(String commit, boolean reaches) {
    ObjectNode pod = reviews.create(Yaml.annotated(running(CODE), "git-commit", commit)).admitted();
    assertThat(Yaml.helper(pod).get("args").toString().contains("--git-commit")).isEqualTo(reaches);
  }
}

package dev.podwright.bundles.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.injection.HelperImage;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class BundleFeatureTest {
  private static final String DIGEST = Reviews.DIGEST;
  private static final String OCI = "{oci: 'a.io/code@" + Reviews.OTHER_DIGEST + "'}";

  private static ObjectNode bundle(String phase, String source) {
    ObjectNode bundle = Yaml.sourceBundle("code", DIGEST, source);
    bundle.putObject("status").put("phase", phase).put("message", "Why.");
    return bundle;
  }

  private static ObjectNode claim(String mode) {
    return Yaml.object(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: ["
            + mode
            + "]}}");
  }

  private static Reviews with(JsonNode... objects) {
    return Reviews.under().with(objects).with(claim("ReadWriteMany"));
  }

  private static ObjectNode asking(String kind, String... annotations) {
    return Yaml.annotated(
        kind.equals("Pod") ? Yaml.podOf("x") : Yaml.workload(kind, Yaml.podOf("x")), annotations);
  }

  private static ObjectNode template(ObjectNode workload) {
    return WorkloadKinds.STANDARD.of(workload).orElseThrow().templates(workload).get(0).node();
  }

  private static ObjectNode podOf(ObjectNode job) {
    ObjectNode pod = template(job).deepCopy().put("apiVersion", "v1").put("kind", "Pod");
    pod.withArray("/metadata/ownerReferences")
        .addObject()
        .put("kind", "Job")
        .put("name", "p")
        .put("controller", true);
    return pod;
  }

  private static List<String> plan(JsonNode workload) {
    return Json.strings(Yaml.spec(workload).at("/initContainers/0/args"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"code", "DIGEST", " DIGEST\n"})
  void aNameOrADigestAloneFindsTheClaim(String asked) {
    ObjectNode pod =
        with(bundle("Ready", "{upload: {}}"))
            .create(asking("Pod", "source-bundle", asked.replace("DIGEST", DIGEST)))
            .admitted();
    assertThat(plan(pod)).contains("--bundle=" + DIGEST, "--claim=data", "--source=main");
    assertThat(Yaml.spec(pod).has("schedulingGates")).isFalse();
    assertThat(Meta.annotation(pod, "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"))
        .isEqualTo("podwright-init,podwright-source,podwright-scratch");
  }

  @Test
  void onlyAPodThatTheSchedulerWillPlaceIsGatedAndOnlyByTheWebhook() {
    Reviews reviews = with(bundle("Staging", OCI));
    ObjectNode pod = asking("Pod", "source-bundle", "code");
    Yaml.spec(pod).putArray("schedulingGates").addObject().put("name", "kueue.x-k8s.io/admission");
    ObjectNode gated = reviews.create(pod).admitted();
    assertThat(Yaml.spec(gated).get("schedulingGates").findValuesAsString("name"))
        .containsExactly("kueue.x-k8s.io/admission", BundleRef.GATE);
    ObjectNode placed = asking("Pod", "source-bundle", "code");
    Yaml.spec(placed).put("nodeName", "n");
    assertThat(
            Stream.of(
                reviews.create(placed),
                reviews.create(asking("Job", "source-bundle", "code")),
                reviews.review(Stage.OFFLINE, null, pod),
                with(bundle("Ready", OCI)).create(gated)))
        .noneMatch(
            outcome ->
                Yaml.spec(outcome.admitted())
                    .path("schedulingGates")
                    .toString()
                    .contains("podwright"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "source-bundle|sha256:abc|is neither a digest nor a SourceBundle's name. Write sha256: and 64 lower-case hex digits",
        "source-bundle|abababababababababababababababababababababababababababababababab|is neither a digest",
        "source-bundle|../secrets|is neither a digest",
        "source-bundle|absent|is not the name of a SourceBundle in namespace \"research\"",
        "source-claim|a/b|is not a claim's name",
        "source-claim|other|is not the claim of that SourceBundle, which is \"data\"",
        "entrypoint|../x.py|is not a path within the bundle",
        "entrypoint|/x.py|is not a path within the bundle",
        "entrypoint|./|is not a path within the bundle",
        "source-containers|mian|names none of the pod's containers"
      })
  void aMistakeIsRefusedForEveryKindAndNamesTheField(
      String annotation, String value, String problem) {
    for (String kind : List.of("Pod", "Job", "CronJob", "Deployment")) {
      assertThat(
              with(bundle("Ready", OCI))
                  .create(asking(kind, "source-bundle", "code", annotation, value))
                  .denials())
          .singleElement()
          .asString()
          .contains(
              "Podwright: metadata.annotations.podwright.dev/"
                  + annotation
                  + ": \""
                  + value
                  + "\" "
                  + problem);
    }
  }

  @Test
  void whatCouldNotRunTheCodeIsRefused() {
    assertThat(with().create(asking("Pod", "entrypoint", "a.py")).denials())
        .singleElement()
        .asString()
        .contains("the workload names none");
    assertThat(with().create(asking("Pod", "source-bundle", DIGEST)).denials())
        .singleElement()
        .asString()
        .contains("name the claim that holds it");
    ObjectNode pod = asking("Pod", "source-bundle", DIGEST, "source-claim", "data");
    assertThat(with().review(Stage.VALIDATE, null, pod).denials())
        .singleElement()
        .asString()
        .contains("is not in the pod");
    Yaml.container(pod).remove("command");
    assertThat(with().create(pod).denials())
        .singleElement()
        .asString()
        .contains("so the source bundle's set-up cannot run before it");
    Reviews reviews = with();
    assertThat(plan(reviews.create(Yaml.annotated(pod, "entrypoint", "$(A).py")).admitted()))
        .contains("--file=$$(A).py", "--in-place-of=0");
    assertThat(reviews.lookedUp).isEmpty();
    Yaml.spec(pod).putObject("os").put("name", "windows");
    assertThat(with().create(pod).denials())
        .singleElement()
        .asString()
        .contains("cannot be used by a Windows pod");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Job|{parallelism: 2}|{}|ReadWriteOnce|true",
        "Job|{parallelism: 2, completions: 1}|{}|ReadWriteOnce|false",
        "Job|{completions: 9}|{}|ReadWriteOnce|false",
        "Job|{parallelism: 2}|{}|ReadOnlyMany|false",
        "CronJob|{jobTemplate: {spec: {parallelism: 2}}}|{}|ReadWriteOnce|true",
        "DaemonSet|{}|{}|ReadWriteOnce|true",
        "Deployment|{replicas: 2}|{}|ReadWriteOnce|true",
        "Deployment|{replicas: 2}|{nodeSelector: {kubernetes.io/hostname: a}}|ReadWriteOnce|false",
        "Deployment|{replicas: 2}|{nodeName: a}|ReadWriteOncePod|true"
      })
  void severalNodesNeedAClaimThatSeveralCanMount(
      String kind, String spec, String podSpec, String mode, boolean refused) {
    ObjectNode workload = asking(kind, "source-bundle", DIGEST, "source-claim", "data");
    Json.MAPPER
        .readerFor(ObjectNode.class)
        .withValueToUpdate(workload.get("spec"))
        .readValue(Yaml.object(spec));
    Yaml.spec(workload).setAll(Yaml.object(podSpec));
    assertThat(Reviews.under().with(claim(mode)).create(workload).denials())
        .hasSize(refused ? 1 : 0)
        .allMatch(denial -> denial.contains("ReadWriteMany"));
  }

  @Test
  void aJobsPodsKeepItsDigestWhenTheNameMovesAndANewSubmissionDoesNot() {
    ObjectNode job =
        with(bundle("Ready", "{upload: {}}"))
            .create(asking("Job", "source-bundle", "code"))
            .admitted();
    Reviews later = with(Yaml.sourceBundle("code", Reviews.OTHER_DIGEST, OCI));
    assertThat(plan(later.create(podOf(job)).admitted())).contains("--bundle=" + DIGEST);
    assertThat(plan(later.create(job).admitted())).contains("--bundle=" + Reviews.OTHER_DIGEST);
    assertThat(later.update(job, asking("Job", "source-bundle", "code")).admitted()).isEqualTo(job);
    Reviews.Outcome changed = later.update(job, asking("Job", "source-bundle", "other"));
    assertThat(changed.admitted().get("spec")).isEqualTo(job.get("spec"));
    assertThat(changed.warnings())
        .singleElement()
        .asString()
        .contains("has no effect on a Job that already exists");
  }

  @Test
  void aForgedRecordCannotStandForAnotherDigest() {
    ObjectNode job =
        asking(
            "Job",
            "source-bundle",
            DIGEST,
            "source-claim",
            "data",
            "source-records",
            BundleRef.annotation(Map.of(DIGEST, new BundleRef(Reviews.OTHER_DIGEST, "data"))));
    assertThat(
            plan(
                with()
                    .create(podOf(with().review(Stage.ANNOTATE, null, job).admitted()))
                    .admitted()))
        .contains("--bundle=" + DIGEST);
  }

  @Test
  void aJobThatIsLeftToItsPodsStillCarriesTheSourceToAnotherCluster() {
    ObjectNode job = asking("Job", "source-bundle", "code");
    ObjectNode annotated = with(bundle("Ready", OCI)).review(Stage.ANNOTATE, null, job).admitted();
    assertThat(Yaml.spec(annotated)).isEqualTo(Yaml.spec(job));
    ObjectNode pod = with().create(podOf(annotated)).admitted();
    assertThat(Yaml.spec(pod).get("schedulingGates")).hasSize(1);
    assertThat(Meta.annotation(pod, Annotations.SOURCE_RECORDS)).contains("a.io/code@");
  }

  @Test
  void annotationsFollowADeploymentToItsTemplateButNotFromItsReplicaSets() {
    Reviews reviews = with(bundle("Ready", OCI));
    ObjectNode stored = reviews.create(asking("Deployment", "source-bundle", "code")).admitted();
    assertThat(Yaml.spec(stored)).isEqualTo(Yaml.podOf("x").get("spec"));
    assertThat(
            Meta.annotation(
                template(
                    reviews
                        .update(stored, Yaml.annotated(stored.deepCopy(), "source-bundle", DIGEST))
                        .admitted()),
                Annotations.SOURCE_BUNDLE))
        .isEqualTo(DIGEST);
    ObjectNode both = asking("Deployment", "source-bundle", "code");
    Yaml.annotated(template(both), "source-bundle", DIGEST);
    assertThat(reviews.create(both).admitted()).isEqualTo(both);
    assertThat(reviews.create(both).warnings())
        .singleElement()
        .asString()
        .contains("the pod template has another value");
    ObjectNode set = asking("ReplicaSet", "source-bundle", "code");
    set.withArray("/metadata/ownerReferences")
        .addObject()
        .put("kind", "Deployment")
        .put("controller", true);
    assertThat(reviews.create(set).admitted()).isEqualTo(set);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "initContainers|{name: podwright-source, mountPath: /x}|holds the verified code, and cannot be mounted writable",
        "initContainers|{name: podwright-source, mountPath: /podwright-source, subPath: other}|cannot be mounted writable",
        "ephemeralContainers|{name: podwright-source, mountPath: /x}|cannot be mounted writable",
        "containers|{name: mine, mountPath: /x/../podwright-source/train.py}|would hide the verified code"
      })
  void nothingOfTheSubmittersCanSwapTheCode(String role, String mount, String problem) {
    ObjectNode pod = asking("Pod", "source-bundle", "code");
    (role.equals("containers")
            ? Yaml.container(pod)
            : Yaml.spec(pod).putArray(role).addObject().put("name", "other").put("image", "x"))
        .putArray("volumeMounts")
        .add(Yaml.object(mount));
    assertThat(with(bundle("Ready", OCI)).create(pod).denials())
        .singleElement()
        .asString()
        .contains(problem);
  }

  @Test
  void takingTheAnnotationOffTakesTheVolumesOut() {
    ObjectNode admitted =
        with(bundle("Staging", OCI)).create(asking("Pod", "source-bundle", "code")).admitted();
    assertThat(Yaml.spec(with().create(Yaml.annotated(admitted, "source-bundle", "")).admitted()))
        .isEqualTo(Yaml.podOf("x").get("spec"));
  }

  @Test
  void aStagingPodIsKnownByItsSenderAndOnlyItMayRunTheHelperImage() {
    String[] policies = {Yaml.hook("h", "script: x"), Yaml.imagePolicy("i", "allow: [a.io]")};
    ObjectNode pod = Yaml.podOf("a.io/x");
    Meta.setLabel(pod, "app.kubernetes.io/component", "staging");
    assertThat(plan(Reviews.under(policies).create(pod).admitted())).contains("--run=h");
    Reviews controller = Reviews.under(policies).sentBy(Submission.Sender.CONTROLLER);
    assertThat(controller.create(pod).admitted()).isEqualTo(pod);
    assertThat(controller.create(Yaml.podOf(Reviews.HELPER)).denials()).hasSize(1);

    ObjectNode staging = Yaml.podOf(Reviews.HELPER);
    Yaml.container(staging).set("command", Json.array(HelperImage.STAGING_COMMAND));
    assertThat(controller.create(staging).admitted()).isEqualTo(staging);
    assertThat(Reviews.under(policies).create(staging).denials()).hasSize(1);
    Yaml.container(staging).put("image", "b.io/podwright:1");
    assertThat(controller.create(staging).denials()).hasSize(1);
  }
}

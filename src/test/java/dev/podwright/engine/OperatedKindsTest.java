package dev.podwright.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Operators;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class OperatedKindsTest {
  private static final String MIRROR =
      Yaml.imagePolicy("m", "allow: [m.io]\nrewrite: [{from: a.io, to: m.io}]");
  private static final String HOOK = Yaml.hook("h", "script: x");
  private static final ObjectNode BUNDLE =
      Yaml.sourceBundle("code", Reviews.DIGEST, "{oci: 'a.io/c@" + Reviews.DIGEST + "'}");
  private static final String WORKING_DIR =
      "\"working_dir\": \"file:///podwright/ray/" + Reviews.DIGEST.substring(7) + ".zip\"";

  private static Reviews with(JsonNode... objects) {
    return Reviews.under()
        .with(objects)
        .with(
            Yaml.object(
                "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteMany]}}"));
  }

  private static ObjectNode mpiJob(String image) {
    return Yaml.object(
        "{apiVersion: kubeflow.org/v2beta1, kind: MPIJob, metadata: {name: m}, spec: {mpiReplicaSpecs: {Worker: {replicas: 2, template: {spec: {containers: [{name: w, image: "
            + image
            + "}]}}}}}}");
  }

  @Test
  void theyAreJudgedAsTheirPodsWouldBeAndLeftUntouched() {
    Reviews reviews = Reviews.under(MIRROR, HOOK);
    for (ObjectNode fine :
        List.of(mpiJob("a.io/x"), Operators.rayJob("a.io/x"), Operators.mpiRuntime("a.io/x"))) {
      assertThat(reviews.create(fine).admitted()).isEqualTo(fine);
    }
    assertThat(reviews.lookedUp).as("the operators give the commands").isEmpty();
    assertThat(
            Stream.of(mpiJob("q.io/x"), Operators.rayJob("q.io/x"))
                .flatMap(object -> reviews.create(object).findings().stream())
                .map(Finding::field))
        .containsExactly(
            "spec.mpiReplicaSpecs.Worker.template.spec.containers[0].image",
            "spec.rayClusterSpec.headGroupSpec.template.spec.containers[0].image",
            "spec.rayClusterSpec.workerGroupSpecs[0].template.spec.containers[0].image");
  }

  @Test
  void aJobThatBreaksTodaysPolicyCanStillResume() {
    ObjectNode stored = mpiJob("q.io/x");
    ObjectNode resumed = stored.deepCopy();
    Yaml.spec(resumed).putObject("nodeSelector").put("flavor", "spot");
    assertThat(Reviews.under(MIRROR).update(stored, resumed).admitted()).isEqualTo(resumed);
    assertThat(Reviews.under(MIRROR).update(stored, mpiJob("q.io/y")).denials()).hasSize(1);
  }

  @Test
  void offlineTheOperatorsCommandIsWrittenOutBeforeItIsWrapped() {
    assertThat(
            Json.strings(
                Yaml.container(
                        Reviews.under(HOOK).review(Stage.OFFLINE, null, mpiJob("x")).admitted())
                    .get("command")))
        .endsWith("w", "/usr/sbin/sshd", "-De");
    ObjectNode ray =
        Reviews.under(HOOK).review(Stage.OFFLINE, null, Operators.rayJob("x")).admitted();
    assertThat(ray.at("/spec/rayClusterSpec/headGroupSpec/template").toString())
        .contains(
            "\"ray.io/overwrite-container-cmd\":\"true\"",
            "$KUBERAY_GEN_RAY_START_CMD",
            "start.sh");
    ObjectNode reapplied = ray.deepCopy();
    Yaml.spec(reapplied).set("containers", Yaml.spec(Operators.rayJob("x")).get("containers"));
    assertThat(Reviews.under(HOOK).review(Stage.OFFLINE, ray, reapplied).admitted()).isEqualTo(ray);
  }

  @Test
  void annotationsReachTheNodesThroughEveryOwnerAndAnMpiWorkerKeepsSshd() {
    ObjectNode runtime = Yaml.annotated(Operators.mpiRuntime("x"), "entrypoint", "train.py");
    ObjectNode trainJob =
        with(BUNDLE, runtime)
            .create(Yaml.annotated(Operators.trainJob("{}"), "source-bundle", "code"))
            .admitted();
    ObjectNode set = Operators.jobSet(trainJob, runtime);
    // The name has moved on since, and the TrainJob has not.
    Reviews reviews =
        with(
            runtime,
            trainJob,
            set,
            Yaml.sourceBundle("code", Reviews.OTHER_DIGEST, "{upload: {}}"));
    Function<String, String> admitted =
        name -> reviews.create(Operators.job(set, name)).admitted().toString();
    assertThat(admitted.apply("launcher"))
        .contains("--bundle=" + Reviews.DIGEST, "--file=train.py", "\"value\":\"TrainJob\"");
    assertThat(admitted.apply("node"))
        .contains("--bundle=" + Reviews.DIGEST)
        .doesNotContain("--file=");
    assertThat(admitted.apply("dataset-initializer")).doesNotContain("podwright");
    assertThat(reviews.create(set).admitted()).isEqualTo(set);
  }

  @Test
  void severalNodesOfAnyKindNeedAClaimThatSeveralCanMount() {
    Reviews reviews =
        Reviews.under()
            .with(
                BUNDLE,
                Operators.mpiRuntime("x"),
                Yaml.object(
                    "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}"));
    for (ObjectNode workload :
        List.of(mpiJob("x"), Operators.rayJob("x"), Operators.trainJob("{numNodes: 2}"))) {
      assertThat(reviews.create(Yaml.annotated(workload, "source-bundle", "code")).denials())
          .singleElement()
          .asString()
          .contains("ReadWriteMany");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "# 😀~pip: [a]~|@~pip: [a]~|0",
        "{\"pip\": [\"a\"]}|{@, \"pip\": [\"a\"]}~|0",
        "{}|{@}~|0",
        "``|@~|0",
        "`  a: 1~  working_dir: s3://b/c.zip # old~  b: 2`|a: 1~@~b: 2~|1",
        "working_dir: >-~  x~b: 2|@~b: 2~|1",
        "env_vars: {A: yes, B: 0644, C: 1.10, D: 'x'}|@~env_vars: {A: yes, B: 0644, C: 1.10, D: 'x'}~|0",
        "working_dir: &dir s3://b~copy: *dir|@~copy: &dir s3://b~|1",
        "copy: &dir s3://b~working_dir: *dir|copy: &dir s3://b~@~|1"
      })
  void aRayJobsWorkingDirIsSetAndTheRestIsKept(String written, String expected, int warnings) {
    ObjectNode job = Yaml.annotated(Operators.rayJob("x"), "source-bundle", "code");
    job.withObject("/spec").put("runtimeEnvYAML", written.replace('~', '\n'));
    Reviews.Outcome outcome = with(BUNDLE).create(job);
    assertThat(Json.text(outcome.admitted(), "spec", "runtimeEnvYAML"))
        .isEqualTo(expected.replace('~', '\n').replace("@", WORKING_DIR));
    assertThat(outcome.warnings()).hasSize(warnings);
    assertThat(outcome.admitted().at("/spec/rayClusterSpec"))
        .isEqualTo(job.at("/spec/rayClusterSpec"));
    assertThat(with().update(outcome.admitted(), job).admitted()).isEqualTo(outcome.admitted());
  }

  @Test
  void reapplyingARayJobKeepsItsStoredTextWhereThatSaysTheSame() {
    ObjectNode job = Yaml.annotated(Operators.rayJob("x"), "source-bundle", "code");
    ObjectNode stored = with(BUNDLE).create(job).admitted();
    stored
        .withObject("/spec")
        .put("runtimeEnvYAML", "# mine\n" + WORKING_DIR + "\nenv_vars: {A: '1'}\n");
    assertThat(with().update(stored, job).admitted()).isEqualTo(stored);
  }

  @Test
  void aRayJobsNodesGetItsBundleAndItsSubmitterDoesNot() {
    ObjectNode job =
        with(BUNDLE)
            .create(Yaml.annotated(Operators.rayJob("x"), "source-bundle", "code"))
            .admitted();
    ObjectNode cluster = Operators.rayCluster(job);
    Reviews reviews = with(BUNDLE, job, cluster);
    for (String type : List.of("head", "worker")) {
      assertThat(reviews.create(Operators.rayPod(cluster, type, "ray start")).admitted().toString())
          .contains("--ray-package=/podwright/ray/abab", "--source=" + type);
    }
    ObjectNode submitter =
        Operators.owned("batch/v1", "Job", "ray", job)
            .set("spec", Yaml.workload("Job", Yaml.podOf("x")).get("spec"));
    assertThat(reviews.create(submitter).admitted()).isEqualTo(submitter);
    assertThat(
            Json.text(
                reviews.update(job, Yaml.annotated(job.deepCopy(), "source-bundle", "")).admitted(),
                "spec",
                "runtimeEnvYAML"))
        .isEqualTo("env_vars: {A: '1'}\n");
  }

  @Test
  void whatRayCouldNotRunIsRefused() {
    Supplier<ObjectNode> job = () -> Yaml.annotated(Operators.rayJob("x"), "source-bundle", "code");
    ObjectNode broken = job.get();
    broken.withObject("/spec").put("runtimeEnvYAML", "a: [");
    ObjectNode elsewhere = job.get();
    elsewhere
        .withObject("/spec")
        .without("rayClusterSpec")
        .putObject("clusterSelector")
        .put("ray.io/cluster", "c");
    assertThat(
            Stream.of(broken, elsewhere, Yaml.annotated(job.get(), "entrypoint", "a.py"))
                .flatMap(object -> with(BUNDLE).create(object).findings().stream())
                .map(Finding::problem))
        .containsExactly(
            "is not valid YAML, so the source bundle cannot become its working_dir",
            "cannot reach a Ray cluster that is already running",
            "would take the place of Ray itself");
  }
}

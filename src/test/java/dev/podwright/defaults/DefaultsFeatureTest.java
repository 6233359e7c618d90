package dev.podwright.defaults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class DefaultsFeatureTest {
  private static String defaults(String name, String podConfig, String fields) {
    return Yaml.policy("PodDefaults", name, "podConfig: " + podConfig + "\n" + fields);
  }

  private static String inEvery(String fields) {
    return "{spec: {containers: [{name: '*', " + fields + "}]}}";
  }

  private static ObjectNode pod(String fields) {
    return Yaml.pod("containers: [{name: main, image: 'a.io/x:1', command: [x], " + fields + "}]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "env: [{name: A, value: d}, {name: B, value: d}]|env: [{name: C, value: $(B)}, {name: A, valueFrom: {x: y}}]|env: [{name: B, value: d}, {name: C, value: $(B)}, {name: A, valueFrom: {x: y}}]",
        "resources: {requests: {cpu: 2, memory: 1Gi}, limits: {memory: 2Gi}}|resources: {limits: {cpu: 1}, requests: {memory: 3Gi}}|resources: {limits: {cpu: 1}, requests: {memory: 3Gi}}",
        "securityContext: {runAsUser: 1, capabilities: {drop: [ALL]}}|securityContext: {capabilities: {add: [X]}}|securityContext: {runAsUser: 1, capabilities: {add: [X], drop: [ALL]}}",
        "livenessProbe: {exec: {command: [x]}}|livenessProbe: {tcpSocket: {port: 1}}|livenessProbe: {tcpSocket: {port: 1}}",
        "ports: [{containerPort: 1}, {containerPort: 1, protocol: UDP}]|ports: [{containerPort: 1, protocol: TCP}]|ports: [{containerPort: 1, protocol: TCP}, {containerPort: 1, protocol: UDP}]",
        "imagePullPolicy: Always|imagePullPolicy: IfNotPresent|imagePullPolicy: Always",
        "imagePullPolicy: Always|imagePullPolicy: Never|imagePullPolicy: Never",
        "volumeMounts: [{name: absent, mountPath: /a}]|tty: true|tty: true"
      })
  void defaultsGoUnderTheSubmittersValues(String given, String own, String merged) {
    assertThat(
            Yaml.container(
                Reviews.under(defaults("d", inEvery(given), "")).create(pod(own)).admitted()))
        .isEqualTo(Yaml.container(pod(merged)));
  }

  @ParameterizedTest
  @CsvSource({"5000,0", "20000,20000"})
  void aRecordCountsOnlyUpToTheSizeThatAnApiServerStores(int variables, int kept) {
    ObjectNode pod = Yaml.podOf("x");
    ArrayNode env = Yaml.container(pod).putArray("env");
    IntStream.range(0, variables).forEach(i -> env.addObject().put("name", "V" + i));
    Meta.setAnnotation(
        pod,
        Annotations.DEFAULTS,
        "{\"spec\":{\"containers\":[{\"name\":\"main\",\"env\":" + env + "}]}}");

    assertThat(Yaml.container(Reviews.under().create(pod).admitted()).path("env").size())
        .isEqualTo(kept);
  }

  @Test
  void oneVolumeStaysMountedAtTwoPaths() {
    ObjectNode admitted =
        Reviews.under(
                defaults(
                    "d",
                    "{spec: {volumes: [{name: v, emptyDir: {}}], containers: [{name: '*', volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}, {name: v, mountPath: /c}]}]}}",
                    ""))
            .create(pod("volumeMounts: [{name: v, mountPath: /c/}]"))
            .admitted();
    assertThat(Yaml.container(admitted).findValuesAsString("mountPath"))
        .containsExactly("/c/", "/a", "/b");
  }

  @Test
  void aLaterLayerWinsUnlessAnEarlierOneLockedTheField() {
    ObjectNode admitted =
        Reviews.under(
                defaults(
                    "z",
                    "{metadata: {labels: {a: low, b: low, c: low}}}",
                    "locked: [metadata.labels.a]"),
                defaults("a", "{metadata: {labels: {a: high, b: high}}}", "priority: 1"))
            .create(Yaml.podOf("x"))
            .admitted();
    assertThat(admitted.at("/metadata/labels")).isEqualTo(Yaml.object("{a: low, b: high, c: low}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "locked: [metadata.labels.app.kubernetes.io/team]|1",
        "locked: ['metadata.labels[\"app.kubernetes.io/team\"]']|1",
        "locked: [metadata.labels.app]|0",
        "locked: ['spec.containers[*].env[A]']|1",
        "locked: ['spec.containers[name=main].env[name=A].value']|1",
        "locked: ['spec.containers[other].env']|0",
        "locked: [spec, metadata]|2",
        "overridable: []|2",
        "overridable: [metadata.labels]|1",
        "locked: [spec]\\noverridable: []|1",
        "locked: [spec.containers.*.resources.limits.cpu]|0"
      })
  void protectedFieldsAreNamedByPaths(String protection, int denials) {
    ObjectNode pod =
        pod(
            "env: [{name: A, value: d}, {name: A, value: secret}], resources: {limits: {cpu: 500m}}");
    Meta.setLabel(pod, "app.kubernetes.io/team", "mine");
    assertThat(
            Reviews.under(
                    defaults(
                        "d",
                        "{metadata: {labels: {app: d, app.kubernetes.io/team: d}}, spec: {containers: [{name: '*', env: [{name: A, value: d}], resources: {limits: {cpu: 0.5}}}]}}",
                        protection.replace("\\n", "\n")))
                .create(pod)
                .denials())
        .hasSize(denials)
        .allMatch(
            Set.of(
                    "PodDefaults/d: metadata.labels.app.kubernetes.io/team: \"mine\" is not allowed, as this field is locked to \"d\". Remove it, or set it to the platform's value.",
                    "PodDefaults/d: spec.containers[0].env[A]: \"A\" has another value, and is locked to \"d\". Remove it, or set it to the platform's value.")
                ::contains);
  }

  @Test
  void whatWasAddedFollowsThePoliciesAndAForgedRecordGainsNothing() {
    String config =
        "{metadata: {labels: {team: %s}}, spec: {containers: [{name: '*', securityContext: {privileged: false}}, {name: side, image: 'a.io/side:1', command: [s]}]}}";
    String[] others = {
      Yaml.imagePolicy("m", "rewrite: [{from: a.io, to: m.io}]"),
      Yaml.hook("h", "script: x\nmatch: {podSelector: {matchLabels: {team: a}}}")
    };
    ObjectNode submitted = Yaml.podOf("x");
    Reviews first =
        Reviews.under(
            defaults("d", config.formatted("a"), "overridable: []"), others[0], others[1]);
    ObjectNode admitted = first.create(submitted).admitted();
    assertThat(admitted.toString()).contains("--container=side", "m.io/side:1");
    Reviews later =
        Reviews.under(
            defaults("d", config.formatted("b"), "overridable: []"), others[0], others[1]);
    assertThat(later.create(admitted).admitted()).isEqualTo(later.create(submitted).admitted());
    assertThat(Reviews.under().create(admitted).admitted().get("spec"))
        .isEqualTo(submitted.get("spec"));
    ObjectNode forged = admitted.deepCopy();
    Yaml.container(forged).remove("securityContext");
    assertThat(Yaml.container(first.create(forged).admitted()).has("securityContext")).isTrue();
    Meta.setAnnotation(
        submitted,
        Annotations.DEFAULTS,
        "{\"kind\":\"Pod\",\"metadata\":{\"name\":\"p\"},\"spec\":{\"containers\":[{\"name\":\"main\",\"image\":\"x\"}]}}");
    assertThat(Reviews.under().create(submitted).admitted().get("spec"))
        .isEqualTo(submitted.get("spec"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Pod", "Job"})
  void aReApplyKeepsWhatWasAddedAndALockHoldsOnUpdate(String kind) {
    ObjectNode own = pod("env: [{name: OWN}]");
    Yaml.spec(own).putArray("tolerations").addObject().put("key", "own");
    ObjectNode manifest = Yaml.workload(kind, own);
    Reviews reviews =
        Reviews.under(
            Yaml.hook("h", "script: x"),
            defaults(
                "d",
                "{metadata: {labels: {a: b}}, spec: {tolerations: [{key: gpu}], volumes: [{name: v, emptyDir: {}}], containers: [{name: '*', env: [{name: A}], volumeMounts: [{name: v, mountPath: /v}]}]}}",
                "locked: [metadata]"));
    ObjectNode stored = reviews.create(manifest).admitted();
    assertThat(Reviews.under().update(stored, manifest).admitted()).isEqualTo(stored);
    ObjectNode relabelled =
        Json.objectOrEmpty(stored.toString().replace("{\"a\":\"b\"}", "{\"a\":\"c\"}"));
    assertThat(reviews.update(stored, relabelled).denials()).hasSize(1);
    assertThat(
            reviews
                .update(relabelled, Yaml.annotated(relabelled.deepCopy(), "note", "x"))
                .denials())
        .isEmpty();
  }

  @Test
  void aVariableThatHidesEnvFromAndATrialAreReported() {
    ObjectNode pod = pod("envFrom: [{configMapRef: {name: mine}}]");
    assertThat(
            Reviews.under(defaults("d", inEvery("env: [{name: A, value: d}]"), ""))
                .create(pod)
                .warnings())
        .containsExactly(
            "PodDefaults/d: spec.containers[0].envFrom: \"A\" is set by the platform, and hides a variable of that name from envFrom. To use your own value, set it under env.");
    Reviews.Outcome trial =
        Reviews.under(
                defaults("d", inEvery("workingDir: /a, tty: true"), "mode: Warn\nlocked: [spec]"))
            .create(pod("workingDir: /b"));
    assertThat(trial.admitted()).isEqualTo(pod("workingDir: /b"));
    assertThat(trial.warnings())
        .hasSize(2)
        .contains("PodDefaults/d: spec.containers[0].tty: \"true\" would be set.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{spec: {toleration: []}}||spec.podConfig.spec.toleration: is not a known field. Did you mean \"tolerations\"?",
        "{spec: {containers: [{name: '*', env: [{name: A, value: 1}]}]}}||env[0].value: must be a string",
        "{spec: {containers: [{name: '*', resources: {limits: {cpu: lots}}}]}}||must be a quantity",
        "{spec: {containers: [{name: '*', image: x}]}}||only a container that is to be added",
        "{spec: {containers: [{env: []}]}}||containers[0]: has nothing to tell it from other items",
        "{spec: {volumes: {name: v}}}||spec.volumes: must be a list",
        "{spec: {priority: 5}}||Set priorityClassName",
        "{metadata: {name: x}}||metadata.name: is not a known field",
        "{}||sets nothing",
        "{spec: {hostname: a}}|locked: [spec.hostnam]|is not a field that podConfig sets. Did you mean \"spec.hostname\"?",
        "{spec: {hostname: a}}|locked: [spec]\\noverridable: [spec]|are alternatives",
        "{spec: {hostname: a}}|locked: [spec]\\nmatch: {nodeSelector: {a: b}}|a nodeSelector cannot go with locked"
      })
  void aMistakeIsRefusedWhenThePolicyIsRead(String config, String fields, String message) {
    assertThatThrownBy(
            () ->
                Yaml.policies(
                    defaults("d", config, fields == null ? "" : fields.replace("\\n", "\n"))))
        .hasMessageContaining("policy.yaml:")
        .hasMessageContaining(message);
  }
}

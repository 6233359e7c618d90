package dev.podwright.support;

import dev.podwright.base.json.Json;
import dev.podwright.workload.WorkloadKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Seeded policies, workloads and updates. They are drawn from few values, so that they meet often.
 */
public record GeneratedCases(Random random) {
  private static final List<String> IMAGES =
      List.of("a.test/x:1", "a.test/team/x:1", "m.test/x:1", "m.test/x", "m.test/team/y:2");
  private static final List<String> PREFIXES =
      List.of("a.test", "a.test/team", "m.test", "m.test/team");

  /** A strategic merge patch of a pod, or of its subresource such as "/resize". */
  public record Update(String subresource, ObjectNode patch) {}

  public String pick(String... choices) {
    return pick(List.of(choices));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** One of each kind that a review applies, all enforced, and last an exception. */
  public List<ObjectNode> policies(String prefix, boolean withLookups) {
    List<String> kinds = List.of("ImagePolicy", "StartupHook", "PodDefaults", "TrainerOverride");
    String excepted = pick(kinds);
    List<String> specs =
        List.of(
            pick(
                    "allow: [m.test]",
                    "allow: [m.test, a.test/team]",
                    "deny: [" + pick(PREFIXES) + "]",
                    "forbidTags: [latest]")
                + pick(
                    "",
                    "\nrewrite: [{from: "
                        + pick("a.test", "a.test/team")
                        + ", to: m.test, ifExists: "
                        + (withLookups && random.nextBoolean())
                        + "}]")
                + "\npinDigest: "
                + (withLookups && random.nextBoolean()),
            "script: echo $$ $(A)\ncontainers: ['" + pick("*", "c0", "none") + "']",
            """
            podConfig:
              metadata: {labels: {team: a}, annotations: {cost: a}}
              spec:
                volumes: [{name: data, emptyDir: {}}]
                containers:
                - name: '%s'
                  env: [{name: A, value: a}]
                  resources: {limits: {cpu: '1'}}
                  volumeMounts: [{name: data, mountPath: /data}]
            """
                    .formatted(pick("*", "c0"))
                + pick(
                    "",
                    "overridable: []",
                    "locked: [metadata.labels.team, metadata.annotations.cost]"),
            "image: " + pick(IMAGES));
    List<ObjectNode> policies = new ArrayList<>();
    for (int i = 0; i < kinds.size(); i++) {
      policies.add(
          policy(
              prefix,
              kinds.get(i),
              specs.get(i)
                  + pick("", "", "\nexclude: {podSelector: {matchLabels: {free: 'yes'}}}")));
    }
    policies.add(
        policy(
            prefix,
            "PolicyException",
            "reason: r\npolicies: [{kind: %s, name: %s}]\n"
                    .formatted(excepted, name(prefix, excepted))
                + (kinds.indexOf(excepted) < 2 && random.nextBoolean()
                    ? "images: ["
                        + (excepted.equals("StartupHook")
                            ? pick("m.test", "m.test/team")
                            : pick(PREFIXES))
                        + "]"
                    : "match: {podSelector: {matchLabels: {free: 'yes'}}}")));
    return policies;
  }

  private static ObjectNode policy(String prefix, String kind, String spec) {
    return Yaml.object(Yaml.policy(kind, name(prefix, kind), spec));
  }

  private static String name(String prefix, String kind) {
    return prefix + kind.toLowerCase(Locale.ROOT);
  }

  /** Without {@code withLookups}, every container has a command. */
  public ObjectNode pod(boolean withLookups) {
    ObjectNode pod =
        Yaml.pod(
            "automountServiceAccountToken: false\nschedulingGates: [{name: test}]\n"
                + pick("", "", "", "volumes: [{name: scratch, emptyDir: {}}]"));
    pod.withObject("/metadata")
        .setAll(
            Yaml.object(
                "labels: {app: p"
                    + pick("", "", "", ", team: a", ", team: b", ", free: 'yes'")
                    + "}\n"
                    + pick("", "", "", "", "annotations: {cost: b}")));
    int containers = 1 + random.nextInt(2);
    for (int i = 0; i < containers; i++) {
      pod.withArray("/spec/containers").add(container("c" + i, withLookups));
    }
    if (random.nextInt(4) == 0) {
      pod.withArray("/spec/initContainers").add(container("init", withLookups));
    }
    return pod;
  }

  private ObjectNode container(String name, boolean withLookups) {
    return Yaml.object(
        String.join(
            "\n",
            "name: " + name,
            "image: " + pick(IMAGES),
            withLookups && random.nextBoolean() ? "" : "command: [run, $(A)]",
            pick("", "args: [a]"),
            pick(
                "",
                "",
                "",
                "env: [{name: A, value: a}]",
                "env: [{name: A, value: b}]",
                "env: [{name: B, value: $(A)}]"),
            pick(
                "",
                "",
                "",
                "",
                "resources: {limits: {cpu: 1000m}}",
                "resources: {limits: {cpu: '2'}}")));
  }

  /** A valid workload of some built-in kind, with this pod as its template. It runs nothing. */
  public ObjectNode workloadOf(ObjectNode pod) {
    String kind = pick("Pod", "Job", "CronJob", "Deployment", "StatefulSet");
    ObjectNode workload = Yaml.workload(kind, pod);
    ObjectNode spec = workload.withObject("/spec");
    if (kind.endsWith("Job")) {
      Yaml.spec(workload).put("restartPolicy", "Never");
      spec.put("suspend", true);
    } else if (!kind.equals("Pod")) {
      spec.setAll(Yaml.object("replicas: 0\nselector: {matchLabels: {app: p}}"));
    }
    if (kind.equals("CronJob")) {
      spec.put("schedule", "0 0 1 1 *");
    }
    return workload;
  }

  /** The pod that a controller would make of a workload's template. */
  public static ObjectNode podOf(JsonNode workload) {
    ObjectNode pod =
        WorkloadKinds.STANDARD
            .of(workload)
            .orElseThrow()
            .templates((ObjectNode) workload)
            .get(0)
            .node()
            .deepCopy();
    pod.retain("metadata", "spec").put("apiVersion", "v1").put("kind", "Pod");
    pod.withObject("/metadata").retain("labels", "annotations").put("name", "p");
    return pod;
  }

  /**
   * A copy without the one value that comes from a pod's owner, which {@link #podOf} leaves out.
   */
  public static JsonNode withoutTaskType(JsonNode tree) {
    JsonNode copy = tree.deepCopy();
    copy.findValues("env")
        .forEach(
            env ->
                ((ArrayNode) env)
                    .removeIf(
                        variable -> Json.text(variable, "name").equals("PODWRIGHT_TASK_TYPE")));
    return copy;
  }

  public List<Update> updates() {
    return List.of(
        new Update(
            "",
            Yaml.object(
                "metadata: {labels: {"
                    + pick("team: b", "team: null", "other: x", "free: 'yes'", "free: null")
                    + "}}")),
        new Update(
            "",
            Yaml.object(
                "metadata: {annotations: {" + pick("cost: c", "cost: null", "other: x") + "}}")),
        new Update(
            "", Yaml.object("spec: {containers: [{name: c0, image: '" + pick(IMAGES) + "'}]}")),
        new Update(
            "/resize",
            Yaml.object(
                "spec: {containers: [{name: c0, resources: {limits: {cpu: '"
                    + pick("1", "3")
                    + "'}}}]}")),
        new Update(
            "/ephemeralcontainers",
            Yaml.object(
                "spec: {ephemeralContainers: [{name: debug, image: '" + pick(IMAGES) + "'}]}")));
  }
}

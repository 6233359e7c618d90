package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Gives each test a namespace of its own, and policies that apply only there. A test runs on the
 * testbed, unless it or its class is marked {@link OnControlPlane}.
 */
@Execution(ExecutionMode.CONCURRENT)
@Tag(WithTestbedSuite.TAG)
abstract class InNamespace {
  static final String LABEL = "podwright.dev/test";

  final String namespace = "pw-" + UUID.randomUUID().toString().substring(0, 8);
  TestCluster cluster;
  Images images;

  @BeforeEach
  void createNamespace(TestInfo test) {
    cluster =
        test.getTags().contains(OnControlPlane.TAG) ? ControlPlane.shared() : Testbed.shared();
    List<String> flags = InstallationOrder.flagsOf(test.getTestMethod().orElseThrow(), getClass());
    if (!flags.contains(Installed.BY_THE_TEST)) {
      cluster.ensureInstalled(flags);
    }
    images = new Images(cluster);
    createNamespace(namespace);
  }

  void createNamespace(String name) {
    cluster.createNamespace(name, Map.of(LABEL, namespace));
  }

  @AfterEach
  void deleteWhatTheTestMade() {
    if (cluster != null) {
      cluster.api().deleteLabelled(LABEL + "=" + namespace);
    }
  }

  /** Runs kubectl in the test's namespace. */
  Shell.Result kubectl(String... arguments) {
    return cluster.tool(
        "kubectl", "", Stream.concat(Stream.of("-n", namespace), Stream.of(arguments)).toList());
  }

  /** Runs kubectl on a manifest. */
  Shell.Result send(Object manifest, String... arguments) {
    return cluster.tool(
        "kubectl",
        "---\n" + manifest,
        Stream.of(List.of("-n", namespace), List.of(arguments), List.of("-f", "-"))
            .flatMap(List::stream)
            .toList());
  }

  JsonNode get(String what) {
    return cluster.api().get(namespace, what);
  }

  /** What the API server would store. */
  JsonNode dryRun(Object manifest) {
    JsonNode object = manifest instanceof JsonNode node ? node : Yaml.object(manifest.toString());
    return cluster.api().dryRun(namespace, object).ok();
  }

  /** The name that one of this test's policies has in the cluster. */
  String policyName(String name) {
    return namespace + "-" + name;
  }

  ObjectNode confined(String document) {
    ObjectNode policy = Yaml.object(document);
    policy
        .withObject("/metadata")
        .put("name", policyName(Json.text(policy, "metadata", "name")))
        .putObject("labels")
        .put(LABEL, namespace);
    policy.withObject("/spec/match").putArray("namespaces").add(namespace + "*");
    return policy;
  }

  void applyPolicies(String... documents) {
    Stream.of(documents).forEach(document -> cluster.api().apply("", confined(document)).ok());
    cluster.awaitPolicies();
  }

  static String hook(String name, String script, String fields) {
    return Yaml.hook(name, "script: " + Json.MAPPER.writeValueAsString(script) + "\n" + fields);
  }

  /** A policy that allows only the test registry, and rewrites old.test to it. */
  String mirrorPolicy() {
    return Yaml.imagePolicy(
        "mirror",
        "allow: ['%1$s/']\nrewrite: [{from: old.test, to: '%1$s/'}]".formatted(cluster.registry()));
  }

  /** A pod named p. In {@code spec}, SHELL_IMAGE stands for an image with a shell. */
  ObjectNode pod(String spec) {
    return Yaml.pod(
        "restartPolicy: Never\nterminationGracePeriodSeconds: 1\n"
            + (spec.contains("SHELL_IMAGE")
                ? spec.replace("SHELL_IMAGE", "'" + images.shell() + "'")
                : spec));
  }

  /** A pod named p, whose one container runs this script under sh. */
  ObjectNode shellPod(String script) {
    ObjectNode pod = pod("containers: [{name: main, image: SHELL_IMAGE}]");
    Yaml.container(pod).set("command", Json.array(List.of("sh", "-c", script.replace("$", "$$"))));
    return pod;
  }

  JsonNode awaitPhase(String pod, String... phases) {
    TestCluster.eventually(
        () ->
            assertThat(Json.text(get("pod/" + pod), "status", "phase"))
                .as(() -> get("pod/" + pod).path("status").toString())
                .isIn((Object[]) phases));
    return get("pod/" + pod);
  }

  /** Runs a pod named p to a successful end, and returns it. */
  JsonNode run(ObjectNode pod) {
    send(pod, "create").ok();
    JsonNode ended = awaitPhase("p", "Succeeded", "Failed");
    assertThat(Json.text(ended, "status", "phase"))
        .as(() -> kubectl("logs", "p", "--all-containers").out() + ended.get("status"))
        .isEqualTo("Succeeded");
    return ended;
  }

  String logs(String container) {
    return cluster
        .api()
        .get(cluster.api().path(namespace, "pod/p/log?container=" + container))
        .text();
  }

  List<JsonNode> denialEvents() {
    return cluster.api().list(namespace, "events", "fieldSelector=reason=PolicyDenied");
  }
}

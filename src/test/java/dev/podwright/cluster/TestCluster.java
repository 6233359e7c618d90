package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.base.json.Json;
import dev.podwright.kube.Cluster;
import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import tools.jackson.databind.JsonNode;

/**
 * The cluster that the tests run on, with Podwright installed. It is the testbed, unless
 * PODWRIGHT_TEST_KUBECONFIG names another; KUBECONFIG is never used.
 */
final class TestCluster {
  static final String SYSTEM = "podwright-system";
  static final String WEBHOOK = "app.kubernetes.io/component=webhook";

  /** With -Dlong, bursts and crowds have their full size. */
  static final boolean LONG = Boolean.getBoolean("long");

  static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final String OWN_KUBECONFIG = System.getenv("PODWRIGHT_TEST_KUBECONFIG");
  private static TestCluster instance;
  private static String startFailure;
  private Cluster api;

  private final Map<String, String> environment = new HashMap<>();

  static synchronized TestCluster get() {
    if (OWN_KUBECONFIG == null) {
      requireTestbedCanRun();
    }
    if (instance == null && startFailure == null) {
      try {
        instance = new TestCluster();
      } catch (RuntimeException | AssertionError e) {
        startFailure = e.toString();
      }
    }
    if (instance == null) {
      throw new AssertionError("The cluster is not usable: " + startFailure);
    }
    return instance;
  }

  private static void requireTestbedCanRun() {
    Needs.whyNoTestbed()
        .or(
            () ->
                Optional.of("the testbed's node needs a cgroup v1 host")
                    .filter(why -> Files.exists(Path.of("/sys/fs/cgroup/cgroup.controllers"))))
        .ifPresent(
            why ->
                Needs.require(
                    false, "the cluster tests, since " + why + ". See docs/development.md."));
  }

  private TestCluster() {
    if (OWN_KUBECONFIG != null) {
      assertThat(System.getenv("PODWRIGHT_TEST_REGISTRY"))
          .as("PODWRIGHT_TEST_REGISTRY, which goes with PODWRIGHT_TEST_KUBECONFIG")
          .isNotBlank();
      environment.put("KUBECONFIG", OWN_KUBECONFIG);
      kubectl("-n", SYSTEM, "rollout", "status", "deployment/podwright", "--timeout=60s").ok();
      return;
    }
    if (!Boolean.getBoolean("testbed.reuse")) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> testbed("down")));
      testbed("up").ok();
      testbed("deploy").ok();
    }
    Pattern.compile("(KUBECONFIG|TESTBED_\\w+)=(\\S+)")
        .matcher(testbed("env").ok())
        .results()
        .forEach(match -> environment.put(match.group(1), match.group(2)));
    environment.put("SSL_CERT_FILE", directory() + "/pki/ca.crt");
  }

  boolean isTestbed() {
    return OWN_KUBECONFIG == null;
  }

  /** For tests that change the whole cluster, or use the testbed's registries or logs. */
  void requireTestbed() {
    Needs.optional(
        isTestbed(),
        "the cluster tests that change the whole cluster or need the testbed's registries and logs");
  }

  /** This machine's address, as the testbed reaches it. */
  String hostAddress() {
    return environment.get("TESTBED_HOST");
  }

  Path directory() {
    return Path.of(environment.get("TESTBED_DIR"));
  }

  /** Where test images are pushed. */
  String pushRegistry() {
    return isTestbed()
        ? environment.get("TESTBED_REGISTRY")
        : System.getenv("PODWRIGHT_TEST_REGISTRY");
  }

  /** The name that pods know that registry by. */
  String registry() {
    return isTestbed() ? "registry.test" : pushRegistry();
  }

  static Shell.Result testbed(String... arguments) {
    return Shell.run(
        Stream.concat(Stream.of(Needs.TESTBED), Stream.of(arguments)).toArray(String[]::new));
  }

  Shell.Result tool(String program, String input, List<String> arguments) {
    var builder =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of(program.startsWith("./") ? program : Needs.program(program)),
                    arguments.stream())
                .toList());
    builder.environment().putAll(environment);
    return Shell.run(builder, input);
  }

  Shell.Result kubectl(String... arguments) {
    return tool("kubectl", "", List.of(arguments));
  }

  Shell.Result helm(String... arguments) {
    return tool("helm", "", Stream.concat(Stream.of("-n", SYSTEM), Stream.of(arguments)).toList());
  }

  JsonNode get(String... arguments) {
    return Json.MAPPER.readTree(
        tool(
                "kubectl",
                "",
                Stream.concat(Stream.of("get", "-o", "json"), Stream.of(arguments)).toList())
            .ok());
  }

  /** The webhook's pods that are ready and not stopping. */
  List<String> replicas() {
    return get("-n", SYSTEM, "pods", "-l", WEBHOOK)
        .get("items")
        .valueStream()
        .filter(
            pod ->
                !pod.get("metadata").has("deletionTimestamp")
                    && pod.at("/status/containerStatuses/0/ready").booleanValue(false))
        .map(pod -> Json.text(pod, "metadata", "name"))
        .toList();
  }

  /** Each replica's total over the series whose lines begin with {@code prefix}. */
  List<Double> metric(String prefix) {
    return replicas().stream()
        .map(
            pod ->
                kubectl(
                        "get",
                        "--raw",
                        "/api/v1/namespaces/" + SYSTEM + "/pods/" + pod + ":8080/proxy/metrics")
                    .ok()
                    .lines()
                    .filter(line -> line.startsWith(prefix))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .sum())
        .toList();
  }

  /** What all replicas have logged. */
  String webhookLog() {
    return kubectl("-n", SYSTEM, "logs", "-l", WEBHOOK, "--tail=-1").ok();
  }

  /** Waits until every replica has as many policies in force as the cluster has. */
  void awaitPolicies() {
    eventually(
        () -> {
          List<JsonNode> policies = get("podwright").get("items").valueStream().toList();
          assertThat(policies)
              .allMatch(
                  policy ->
                      policy
                          .at("/status/observedGeneration")
                          .equals(policy.at("/metadata/generation")));
          assertThat(metric("podwright_policies "))
              .containsOnly(
                  (double)
                      policies.stream()
                          .filter(
                              policy -> !Json.text(policy, "status", "lastUsableSpec").isEmpty())
                          .count());
        });
  }

  /** The API server's audit log. */
  List<JsonNode> auditLog(String containing) {
    try (Stream<String> lines = Files.lines(directory().resolve("log/audit"))) {
      return lines
          .filter(line -> line.contains(containing) && line.endsWith("}"))
          .map(Json.MAPPER::readTree)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        // Most polls start kubectl, which takes CPU from the pods that they wait for.
        .pollInterval((count, previous) -> Duration.ofMillis(Math.min(count * 250, 1500)))
        .pollInSameThread()
        .untilAsserted(assertion);
  }

  /** The training operators' CRDs, from the public manifests. */
  synchronized void installOperatorCrds() {
    requireTestbed();
    Path crds = Needs.corpus().resolve("crds");
    if (kubectl("get", "crd", "trainjobs.trainer.kubeflow.org").status() != 0) {
      List<String> files =
          Stream.of(crds.toFile().list())
              .filter(name -> name.matches("(jobset|kubeflow|ray|trainer).*"))
              .sorted()
              .map(name -> "--filename=" + crds.resolve(name))
              .toList();
      tool(
              "kubectl",
              "",
              Stream.concat(Stream.of("apply", "--server-side"), files.stream()).toList())
          .ok();
      tool(
              "kubectl",
              "",
              Stream.concat(Stream.of("wait", "--for=condition=Established"), files.stream())
                  .toList())
          .ok();
    }
  }

  /** Starts a program that the test has to stop. */
  Process start(Path output, String... command) throws IOException {
    var builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().putAll(environment);
    return builder.start();
  }

  /** For streams and bursts, which kubectl is too slow to start for. */
  synchronized Cluster api() {
    if (api == null) {
      api =
          Cluster.connect(
              Vertx.vertx(new VertxOptions().setUseDaemonThread(true)),
              Optional.of(Path.of(environment.get("KUBECONFIG"))));
    }
    return api;
  }

  /** Runs a command on the testbed's node. */
  Shell.Result onNode(String... command) {
    return testbed(Stream.concat(Stream.of("inside"), Stream.of(command)).toArray(String[]::new));
  }
}

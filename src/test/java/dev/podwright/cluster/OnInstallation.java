package dev.podwright.cluster;

import static dev.podwright.support.Yaml.hook;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.Secrets;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** For tests that change the installation, and so run on the testbed only. */
@Isolated
abstract class OnInstallation extends InNamespace {
  static final String CHART = "charts/podwright";

  @BeforeEach
  void enforceAPolicy() {
    cluster.requireTestbed();
    // The wait counts policies, so the last test's must be gone, or they could pass for these.
    cluster.awaitPolicies();
    applyPolicies(mirrorPolicy(), hook("h", "true", ""));
  }

  Shell.Result system(String... arguments) {
    return cluster.tool(
        "kubectl",
        "",
        Stream.concat(Stream.of("-n", TestCluster.SYSTEM), Stream.of(arguments)).toList());
  }

  /** Installs or upgrades the chart with the testbed's values, and these on top. */
  void install(String... flags) {
    cluster
        .helm(
            Stream.concat(
                    Stream.of(
                        "upgrade",
                        "--install",
                        "podwright",
                        CHART,
                        "-f",
                        cluster.directory() + "/etc/values.yaml",
                        "--wait",
                        "--timeout=3m"),
                    Stream.of(flags))
                .toArray(String[]::new))
        .ok();
    awaitSettled();
  }

  /** Waits until only the current replicas are left, and they answer. */
  void awaitSettled() {
    system("rollout", "status", "deployments", "--timeout=3m").ok();
    TestCluster.eventually(
        () -> {
          assertThat(
                  cluster
                      .get("-n", TestCluster.SYSTEM, "pods", "-l", TestCluster.WEBHOOK)
                      .get("items"))
              .hasSameSizeAs(cluster.replicas());
          assertMutates();
        });
  }

  void assertMutates() {
    ObjectNode probe = Yaml.podOf("old.test/x:1");
    probe.withObject("/metadata").put("name", "probe");
    assertThat(dryRun(probe).toString())
        .contains(cluster.registry() + "/x:1", "--run=" + policyName("h"));
  }

  /** Submits without a pause while {@code change} runs. Not one submission may fail. */
  void assertNoRequestFailsDuring(Runnable change) {
    assertThat(submitDuring(change)).as("requests that failed").isEmpty();
  }

  /**
   * Submits good and forbidden pods in turn. None may be admitted unhooked or forbidden. Returns
   * the failures.
   */
  List<String> submitDuring(Runnable change) {
    var running = new AtomicBoolean(true);
    var admitted = new AtomicInteger();
    List<String> failures = new ArrayList<>();
    CompletableFuture<Void> stream =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; running.get(); i++) {
                boolean forbidden = i % 4 == 3;
                try {
                  JsonNode pod = submit(Yaml.podOf(forbidden ? "q.test/x:1" : "old.test/x:1"));
                  assertThat(forbidden).as("a forbidden pod was admitted").isFalse();
                  assertThat(pod.toString())
                      .contains("--run=" + policyName("h"), "/podwright/start.sh")
                      .doesNotContain("\"image\":\"old.test");
                  admitted.incrementAndGet();
                } catch (ApiException e) {
                  if (!forbidden || !e.words().contains("is not from an allowed source")) {
                    failures.add(e.getMessage());
                  }
                }
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
              }
            },
            task -> new Thread(task).start());
    try {
      TestCluster.eventually(() -> assertThat(stream.isDone() || admitted.get() > 0).isTrue());
      change.run();
      int before = admitted.get();
      TestCluster.eventually(
          () -> assertThat(stream.isDone() || admitted.get() > before + 10).isTrue());
    } finally {
      running.set(false);
    }
    stream.join();
    System.out.println(
        admitted + " pods were admitted meanwhile, and " + failures.size() + " requests failed");

    return failures;
  }

  /** Calls that overlap make the API server open new connections to the webhook. */
  static List<String> inParallel(int count, IntFunction<String> task) {
    ExecutorService threads = Executors.newFixedThreadPool(40);
    try {
      return IntStream.range(0, count)
          .mapToObj(i -> CompletableFuture.supplyAsync(() -> task.apply(i), threads))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    } finally {
      threads.shutdown();
    }
  }

  /** A dry run. */
  JsonNode submit(ObjectNode pod) {
    pod.putObject("metadata").put("generateName", "stream-");
    return Cluster.await(
        cluster.api().create(Cluster.path(Resource.PODS, namespace) + "?dryRun=All", pod));
  }

  /** The CA bundles of all the webhooks, which must agree. */
  String caBundle() {
    List<String> bundles =
        cluster
            .get(
                "mutatingwebhookconfiguration/podwright",
                "validatingwebhookconfiguration/podwright")
            .findValuesAsString("caBundle");
    assertThat(bundles).hasSize(5).containsOnly(bundles.get(0));
    return Secrets.decode(bundles.get(0));
  }
}

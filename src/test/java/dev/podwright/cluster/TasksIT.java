package dev.podwright.cluster;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.podwright.support.Needs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs the manual's tasks that need a cluster. {@link TaskPage} has the rules. */
@Isolated
class TasksIT extends InNamespace {
  private static final int PAGES_AT_ONCE = 4;

  /** The page gets its own copy of the kubeconfig, which defaults to its namespace. */
  private static final String PREAMBLE =
      """
      PATH='%s':$PATH NAMESPACE=%s
      cp "$KUBECONFIG" .kubeconfig
      export KUBECONFIG=$PWD/.kubeconfig
      kubectl config set-context --current --namespace="$NAMESPACE" >/dev/null
      """;

  /** Every page has run, and has been cleaned up after, before the first result is reported. */
  @TestFactory
  List<DynamicTest> theirCommandsPrintWhatTheyShow() {
    cluster.requireTestbed();
    List<TaskPage> pages =
        TaskPage.all().stream()
            .filter(TaskPage::needsCluster)
            // The slowest first.
            .sorted(Comparator.comparing(page -> !page.has("training")))
            .toList();
    TestCluster.testbed("push-training-images").ok();
    cluster.crds.installOperators();
    List<DynamicTest> results =
        new ArrayList<>(runTogether(pages.stream().filter(page -> !page.isExclusive()).toList()));
    pages.stream()
        .filter(TaskPage::isExclusive)
        .forEach(page -> results.addAll(runTogether(List.of(page))));
    return results;
  }

  private List<DynamicTest> runTogether(List<TaskPage> pages) {
    List<String> objects = clusterObjects();
    String values = chartValues();
    ExecutorService threads = Executors.newFixedThreadPool(PAGES_AT_ONCE);
    try {
      List<CompletableFuture<DynamicTest>> runs =
          pages.stream()
              .map(page -> CompletableFuture.supplyAsync(() -> run(page), threads))
              .toList();
      CompletableFuture.allOf(runs.toArray(CompletableFuture<?>[]::new)).join();
      return runs.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdown();
      restore(objects, values);
    }
  }

  private DynamicTest run(TaskPage page) {
    long start = System.nanoTime();
    var own = new InNamespace() {};
    own.cluster = cluster;
    own.createNamespace(own.namespace);
    Storage.claim(own, "data", "ReadWriteMany", "rwxrwxrwx");
    String preamble =
        PREAMBLE.formatted(Path.of(Needs.program("kubectl")).getParent(), own.namespace);
    var running = new AtomicBoolean(page.has("trainer"));
    var trainer =
        CompletableFuture.runAsync(
            new MpiTrainer(own, running::get)::run, task -> new Thread(task).start());
    String output = cluster.tool("timeout", "", page.command(preamble)).out();
    running.set(false);
    trainer.join();
    System.out.printf("%s took %d s%n", page.file(), (System.nanoTime() - start) / 1_000_000_000);
    return dynamicTest(page.file().toString(), () -> page.assertOutput(output));
  }

  /** Undoes what the pages did, even if one stopped halfway. */
  private void restore(List<String> objects, String values) {
    List<String> present = clusterObjects();
    List<String> added = present.stream().filter(object -> !objects.contains(object)).toList();
    cluster
        .kubectl(
            Stream.concat(Stream.of("delete", "--ignore-not-found", "--wait=false"), added.stream())
                .toArray(String[]::new))
        .ok();
    if (!chartValues().equals(values) || !isRegistered(present)) {
      cluster.install();
      TestCluster.eventually(
          () -> kubectl("create", "job", "probe", "--image=x", "--dry-run=server").ok());
    }
  }

  private static boolean isRegistered(List<String> objects) {
    return objects.contains(
        "validatingwebhookconfiguration.admissionregistration.k8s.io/podwright");
  }

  private List<String> clusterObjects() {
    return cluster
        .kubectl("get", "podwright,namespaces,validatingwebhookconfigurations", "-o", "name")
        .ok()
        .lines()
        .toList();
  }

  private String chartValues() {
    return cluster.helm("get", "values", "podwright", "-o", "yaml").ok();
  }
}

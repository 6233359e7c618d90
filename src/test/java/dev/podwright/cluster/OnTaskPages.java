package dev.podwright.cluster;

import dev.podwright.support.Needs;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs the manual's tasks that need a cluster. {@link TaskPage} has the rules. */
abstract class OnTaskPages extends InNamespace {
  /** The page gets its own copy of the kubeconfig, which defaults to its namespace. */
  private static final String PREAMBLE =
      """
      PATH='%s':$PATH NAMESPACE=%s
      cp "$KUBECONFIG" .kubeconfig
      export KUBECONFIG=$PWD/.kubeconfig
      kubectl config set-context --current --namespace="$NAMESPACE" >/dev/null
      """;

  /** The pages' policies would clash with those of later pages. A test's own have its label. */
  static void deleteThePagesPolicies(TestCluster cluster) {
    cluster.kubectl("delete", "podwright", "--selector=!" + LABEL, "--wait=false").ok();
  }

  void assertItsCommandsPrintWhatItShows(TaskPage page) {
    Storage.claim(this, "data", "ReadWriteMany", "rwxrwxrwx");
    String preamble = PREAMBLE.formatted(Path.of(Needs.program("kubectl")).getParent(), namespace);
    var running = new AtomicBoolean(page.has("trainer"));
    var trainer =
        CompletableFuture.runAsync(
            new MpiTrainer(this, running::get)::run, task -> new Thread(task).start());
    String output = cluster.tool("timeout", "", page.command(preamble)).out();
    running.set(false);
    trainer.join();
    page.assertOutput(output);
  }
}

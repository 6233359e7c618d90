package dev.podwright.cluster;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.podwright.support.Needs;
import dev.podwright.support.QuickJvm;
import dev.podwright.support.Shell;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the blocks of the manual's tasks that need no cluster. {@link TaskPage} has the rules. */
class TasksWithoutClusterIT {
  /** Keeps a block that lacks its mark away from the developer's own cluster. */
  private static final String NO_CLUSTER =
      """
      export KUBECONFIG=$PWD/no-cluster
      kubectl() { echo 'Mark this block as ```sh cluster'; exit 1; }
      helm() { kubectl; }
      """;

  @TestFactory
  Stream<DynamicTest> theirCommandsPrintWhatTheyShow() {
    return TaskPage.all().stream()
        .map(TaskPage::withoutCluster)
        .filter(page -> !page.blocks().isEmpty())
        .map(page -> dynamicTest(page.file().toString(), () -> run(page)));
  }

  static void run(TaskPage page) {
    var builder = new ProcessBuilder(Needs.program("timeout"));
    builder.command().addAll(page.command(NO_CLUSTER));
    builder.environment().put("PATH", QuickJvm.path());
    page.assertOutput(Shell.run(builder, "").out());
  }
}

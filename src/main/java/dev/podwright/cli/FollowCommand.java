package dev.podwright.cli;

import dev.podwright.console.Terminal;
import dev.podwright.runs.follow.Following;
import dev.podwright.runs.follow.Run;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code podwright follow}. */
@Command(
    name = "follow",
    description =
        "Says why a workload is waiting, prints the logs of all its pods, and exits with its result.")
final class FollowCommand implements Callable<Integer> {
  @Parameters(paramLabel = "KIND/NAME", description = "The workload, such as job/train.")
  private String name = "";

  @Mixin private final NamespaceOptions options = new NamespaceOptions();
  @Mixin private final KindsOption kindsOption = new KindsOption();

  private final Terminal terminal;

  FollowCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    WorkloadKinds kinds = kindsOption.kinds();
    return Main.exitCode(
        options.cluster.with(
            (vertx, cluster) ->
                new Following(terminal, cluster, kinds, options.cluster.asFlags())
                    .follow(List.of(Run.find(cluster, kinds, options.in(cluster), name)))));
  }
}

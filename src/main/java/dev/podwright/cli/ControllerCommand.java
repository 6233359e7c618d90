package dev.podwright.cli;

import static dev.podwright.base.text.BadInputException.refuseIf;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.app.ControllerApp;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Durations;
import dev.podwright.nodes.health.NodeSettings;
import dev.podwright.policy.FieldChecks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code podwright controller}. */
@Command(
    name = "controller",
    description = "Stages source bundles, pre-pulls curated images, and taints faulty nodes.")
final class ControllerCommand implements Callable<Integer> {

  @Mixin private final ClusterOptions clusterOptions = new ClusterOptions();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description =
          "Podwright's own namespace, which holds the leader's Lease. Default: podwright-system.")
  private String namespace = "podwright-system";

  @Mixin private final ListenOptions listening = new ListenOptions();

  @Option(
      names = "--collect-after",
      paramLabel = "DURATION",
      description =
          "Remove bundles that nothing has used for this long, such as 30d. Default: never.")
  private String collectAfter = "";

  @Option(
      names = "--staging-tolerate",
      paramLabel = "KEY",
      description = "A taint that staging pods tolerate. May repeat.")
  private List<String> toleratedTaints = new ArrayList<>();

  @Option(
      names = "--max-prepulls",
      paramLabel = "NUMBER",
      description = "How many curated images are kept pulled. 0 turns pre-pulls off. Default: 20.")
  private int maxPrepulls = 20;

  @Option(
      names = "--problem-detector-namespace",
      paramLabel = "NAME",
      description = "Where node-problem-detector writes its Events. Default: default.")
  private String detectorNamespace = "default";

  @Option(
      names = "--no-node-health",
      description = "Ignore NodeHealthPolicies, and neither read nor change nodes.")
  private boolean noNodeHealth;

  @Option(
      names = "--unhealthy-taint",
      paramLabel = "KEY",
      description = "The key of a faulty node's taint. Default: ${DEFAULT-VALUE}.")
  private String taint = NodeHealthPolicy.TAINT;

  @Option(
      names = "--evict",
      description = "Evict pods from faulty nodes, where a NodeHealthPolicy asks for that.")
  private boolean evict;

  @Option(
      names = "--startup-taint",
      paramLabel = "KEY",
      description = "A taint that a NodeWarmup may have removed from new nodes. May repeat.")
  private List<String> startupTaints = new ArrayList<>();

  @Option(
      names = "--waiting-jobs",
      description = "Pre-pull the images of suspended workloads, where a NodeWarmup asks for that.")
  private boolean waitingJobs;

  @Option(names = "--no-scan", description = "Do not review the workloads that are already there.")
  private boolean noScan;

  @Option(
      names = "--leave-user-unset",
      description =
          "Name no user or group in staging and pre-pull pods, so that the platform can assign them.")
  private boolean leaveUserUnset;

  @Mixin private final ServerReviewOptions options = new ServerReviewOptions();

  @Override
  public Integer call() throws InterruptedException {
    listening.validate();
    refuseIf(maxPrepulls < 0, "--max-prepulls is negative. Give a number of images, or 0.");
    var checks = new FieldChecks();
    checks.name(taint, "--unhealthy-taint", FieldChecks.Name.TAINT_KEY);
    startupTaints.forEach(key -> checks.name(key, "--startup-taint", FieldChecks.Name.TAINT_KEY));
    if (!checks.problems().isEmpty()) {
      throw new BadInputException(checks.problems().get(0).toString());
    }
    refuseIf(
        startupTaints.contains(taint) || startupTaints.contains(NodeHealthPolicy.TAINT),
        "--startup-taint: names the taint of faulty nodes. Give new nodes another.");
    new ControllerApp(
            new ControllerApp.Settings(
                clusterOptions::connectAsServer,
                namespace,
                listening.health(),
                options.settings(),
                toleratedTaints,
                Optional.of(collectAfter)
                    .filter(text -> !text.isEmpty())
                    .map(text -> Durations.ofFlag("--collect-after", text)),
                maxPrepulls,
                new NodeSettings(taint, startupTaints, evict, detectorNamespace),
                !noNodeHealth,
                waitingJobs,
                !noScan,
                leaveUserUnset))
        .run();
    return Main.FINE;
  }
}

package dev.podwright.cli;

import dev.podwright.base.yaml.Document;
import dev.podwright.bundle.client.PushSettings;
import dev.podwright.bundle.client.SubmittedManifests;
import dev.podwright.bundle.client.WorkloadSubmitter;
import dev.podwright.console.Terminal;
import dev.podwright.files.InputFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code podwright submit}. */
@Command(
    name = "submit",
    description = "Packs a folder, stages it, and creates a workload that runs it.")
final class SubmitCommand implements Callable<Integer> {
  @Option(
      names = {"-f", "--filename"},
      required = true,
      paramLabel = "PATH",
      description = "The manifests: a file, a folder, or - for standard input. May repeat.")
  private List<String> paths = new ArrayList<>();

  @Option(
      names = "--source",
      required = true,
      paramLabel = "DIR",
      description = "The folder that holds the source.")
  private Path folder = Path.of(".");

  @Option(
      names = "--entrypoint",
      paramLabel = "FILE",
      description = "A file of the source to run in place of the container's command.")
  private String entrypoint = "";

  @Mixin private final PushOptions options = new PushOptions();

  @Mixin private final KindsOption kinds = new KindsOption();

  private final Terminal terminal;

  SubmitCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    List<Document> objects =
        InputFiles.objectsIn(new InputFiles(terminal.in()).manifests(paths, terminal::warn));
    var manifests = new SubmittedManifests(objects, kinds.kinds(), entrypoint);
    manifests.requireWorkloads(String.join(", ", paths));
    PushSettings settings = options.settings();
    return options.cluster.with(
        (vertx, cluster) -> {
          new WorkloadSubmitter(terminal, settings, vertx, cluster).submit(manifests, folder);
          return Main.FINE;
        });
  }
}

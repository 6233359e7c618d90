package dev.podwright.cli;

import static dev.podwright.base.text.BadInputException.refuseIf;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.yaml.SourceFile;
import dev.podwright.catalog.Catalog;
import dev.podwright.console.ListFormat;
import dev.podwright.console.Terminal;
import dev.podwright.hooks.client.DraftFile;
import dev.podwright.hooks.client.HookLogs;
import dev.podwright.hooks.client.HookStats;
import dev.podwright.hooks.client.HookTrial;
import dev.podwright.hooks.syntax.BashSyntax;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code podwright hook}, and its commands. */
@Command(
    name = "hook",
    description = "Tries a draft of a startup hook, and sums up the runs of saved ones.")
record HookCommand(Terminal terminal) {

  @Command(
      name = "stats",
      description =
          "Reads the start of pods' logs, and gives each hook's runs, failures and times, and the pods to look at.")
  void stats(
      @Option(
              names = {"-A", "--all-namespaces"},
              description = "Read the pods of every namespace.")
          boolean all,
      @Option(
              names = "--limit",
              paramLabel = "NUMBER",
              defaultValue = "2000",
              description = "Read only so many logs, those of the newest pods. Default: 2000.")
          int limit,
      @Option(
              names = {"-o", "--output"},
              paramLabel = "FORMAT",
              defaultValue = "table",
              description = "table (the default) or json.")
          ListFormat format,
      @Mixin NamespaceOptions options) {
    refuseIf(limit < 1, "--limit is less than 1. Give a number of logs.");
    HookStats stats =
        options.cluster.with(
            (vertx, cluster) ->
                new HookLogs(cluster, terminal).read(all ? "" : options.in(cluster), limit));
    if (format == ListFormat.JSON) {
      terminal.printJson(stats.toJson());
    } else if (stats.hooks().isEmpty()) {
      terminal.say("No pod here has run a hook.");
    } else {
      stats.printTable(terminal);
    }
  }

  @Command(
      name = "try",
      description =
          "Runs a hook that is not saved yet in one throwaway pod, and shows its output, its time and what it changed.")
  int tryDraft(
      @Option(
              names = {"-f", "--filename"},
              required = true,
              paramLabel = "FILE",
              description = "A file with a StartupHook or a NamespaceHook.")
          Path file,
      @Option(
              names = "--name",
              paramLabel = "NAME",
              defaultValue = "",
              description = "The hook to try, if the file has several.")
          String name,
      @Option(
              names = "--image",
              required = true,
              paramLabel = "IMAGE",
              description = "The image to run it in.")
          String image,
      @Option(
              names = "--limits",
              paramLabel = "RESOURCE=AMOUNT",
              split = ",",
              description = "The container's resources, such as nvidia.com/gpu=1.")
          @Nullable Map<String, String> limits,
      @Option(
              names = "--pull-secret",
              paramLabel = "NAME",
              description = "A Secret for pulling the image. May repeat.")
          @Nullable List<String> pullSecrets,
      @Option(
              names = "--user",
              paramLabel = "UID",
              description =
                  "Run as this user, and meet the restricted Pod Security level. Default: the image's user.")
          Optional<Long> user,
      @Mixin NamespaceOptions options) {
    var trial =
        new HookTrial(
            DraftFile.read(
                SourceFile.read(file), name, Catalog.STANDARD.compiler(new BashSyntax())),
            image,
            requireNonNullElse(limits, Map.of()),
            requireNonNullElse(pullSecrets, List.of()),
            user);
    return Main.exitCode(
        options.cluster.with(
            (vertx, cluster) -> trial.run(cluster, options.in(cluster), terminal)));
  }
}

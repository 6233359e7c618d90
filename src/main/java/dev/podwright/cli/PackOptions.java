package dev.podwright.cli;

import dev.podwright.bundles.client.FolderPacker;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that packs a folder. */
final class PackOptions {
  @Option(
      names = "--exclude",
      paramLabel = "PATTERN",
      description = "Leave out the files that match this .gitignore pattern. May repeat.")
  private List<String> excludes = new ArrayList<>();

  @Mixin private final LimitOptions limits = new LimitOptions();

  FolderPacker packer() {
    return new FolderPacker(excludes, limits.limits());
  }
}

package dev.podwright.cli;

import dev.podwright.bundle.client.FolderPacker;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that packs a folder. */
final class PackOptions {
  @Option(
      names = "--exclude",
      paramLabel = "PATTERN",
      description = "Leave this out, in the syntax of .gitignore. May repeat.")
  private List<String> excludes = new ArrayList<>();

  @Mixin private final LimitOptions limits = new LimitOptions();

  FolderPacker packer() {
    return new FolderPacker(excludes, limits.limits());
  }
}

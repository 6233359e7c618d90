package dev.podwright.cli;

import dev.podwright.bundle.archive.Bundle;
import dev.podwright.bundle.archive.LeftOut;
import dev.podwright.bundle.archive.Packer;
import dev.podwright.bundle.archive.SourceTree;
import dev.podwright.console.Terminal;
import java.nio.file.Path;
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

  /** Says what it packed and what it left out. Returns the digest. */
  String pack(Terminal terminal, Path folder, Path output) {
    SourceTree tree = SourceTree.scan(folder, excludes, output, limits.limits());
    reportLeftOut(
        terminal,
        "credentials",
        tree.credentialsLeftOut(),
        "To pack one, name it in .podwrightignore after a '!'.");
    reportLeftOut(
        terminal,
        "links and special files",
        tree.linksLeftOut(),
        "To pack what a link leads to, copy it in.");
    String digest =
        ProgressBar.during(terminal, "Packing", progress -> Packer.pack(tree, output, progress));
    terminal
        .err()
        .println("Packed " + new Bundle.Contents(tree.files(), tree.bytes()).describe() + ".");
    return digest;
  }

  private static void reportLeftOut(Terminal terminal, String what, LeftOut names, String remedy) {
    if (!names.isEmpty()) {
      terminal.err().println("Left out " + what + ": " + names.describe() + ". " + remedy);
    }
  }
}

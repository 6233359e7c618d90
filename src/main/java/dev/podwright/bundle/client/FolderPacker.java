package dev.podwright.bundle.client;

import dev.podwright.bundle.archive.Bundle;
import dev.podwright.bundle.archive.BundleLimits;
import dev.podwright.bundle.archive.LeftOut;
import dev.podwright.bundle.archive.Packer;
import dev.podwright.bundle.archive.SourceTree;
import dev.podwright.console.Terminal;
import java.nio.file.Path;
import java.util.List;

/**
 * Packs a folder, and tells the user what it packed and what it left out.
 *
 * @param excludes patterns in the syntax of .gitignore
 */
public record FolderPacker(List<String> excludes, BundleLimits limits) {
  /** Returns the bundle's digest. */
  public String pack(Terminal terminal, Path folder, Path output) {
    SourceTree tree = SourceTree.scan(folder, excludes, output, limits);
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

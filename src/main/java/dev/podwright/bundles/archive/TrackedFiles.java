package dev.podwright.bundles.archive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What git tracks in one folder. Git itself is asked, since no Java library reads every form of its
 * index: split, sparse, or of a SHA-256 repository.
 */
final class TrackedFiles {
  private final Map<String, TrackedFiles> entries = new HashMap<>();

  static boolean isTopOfRepository(Path folder) {
    return Files.exists(folder.resolve(".git"));
  }

  static boolean isInRepository(Path folder) throws IOException {
    for (Path above = folder.toRealPath(); above != null; above = above.getParent()) {
      if (isTopOfRepository(above)) {
        return true;
      }
    }
    return false;
  }

  /** Empty when git is not installed, or cannot read the repository. */
  static Optional<TrackedFiles> askGit(Path folder) {
    return Git.run(folder, "ls-files", "-z", "--recurse-submodules")
        .map(
            names -> {
              var tracked = new TrackedFiles();
              Stream.of(names.split("\0", -1)).forEach(tracked::add);
              return tracked;
            });
  }

  private void add(String name) {
    TrackedFiles folder = this;
    for (String part : name.split("/", -1)) {
      if (!part.isEmpty()) {
        folder = folder.entries.computeIfAbsent(part, unused -> new TrackedFiles());
      }
    }
  }

  /** Removes an entry that was found on disk, and returns what is tracked in it. */
  Optional<TrackedFiles> take(String lastPart) {
    // On macOS, git composes the accents that the file system may keep apart.
    return Optional.ofNullable(entries.remove(lastPart))
        .or(
            () ->
                Optional.ofNullable(
                    entries.remove(Normalizer.normalize(lastPart, Normalizer.Form.NFC))));
  }

  /** The entries that have not been taken. Those of folders end in a slash. */
  List<String> remaining() {
    return entries.entrySet().stream()
        .map(entry -> entry.getKey() + (entry.getValue().isEmpty() ? "" : "/"))
        .toList();
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }
}

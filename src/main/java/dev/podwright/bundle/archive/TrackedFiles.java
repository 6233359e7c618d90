package dev.podwright.bundle.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What git tracks in one folder. Git itself is asked, since no Java library reads every form of its
 * index: split, sparse, or of a SHA-256 repository.
 */
final class TrackedFiles {
  /** Git sets these for its hooks, and they would point it at another repository. */
  private static final Set<String> LOCATION_VARIABLES =
      Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR");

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
    // A repository's own settings may name a program as its file system monitor.
    var command =
        new ProcessBuilder("git", "-c", "core.fsmonitor=", "ls-files", "-z", "--recurse-submodules")
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    command.environment().keySet().removeAll(LOCATION_VARIABLES);
    try {
      Process git = command.start();
      git.getOutputStream().close();
      var tracked = new TrackedFiles();
      try (var out = git.getInputStream()) {
        for (String name : new String(out.readAllBytes(), UTF_8).split("\0", -1)) {
          tracked.add(name);
        }
      }
      return git.waitFor() == 0 ? Optional.of(tracked) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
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

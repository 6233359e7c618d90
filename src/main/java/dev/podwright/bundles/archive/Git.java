package dev.podwright.bundles.archive;

import dev.podwright.base.runtime.ProcessResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Runs git, for commands that only read. */
public final class Git {
  /** Git sets these for its hooks, and they would point it at another repository. */
  private static final Set<String> LOCATION_VARIABLES =
      Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR");

  private Git() {}

  /** What it prints. Empty when git is not installed, or fails. */
  public static Optional<String> run(Path folder, String... arguments) {
    // A repository's own settings may name a program as its file system monitor.
    var command =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of("git", "--no-optional-locks", "-c", "core.fsmonitor="),
                        Stream.of(arguments))
                    .toList())
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    command.environment().keySet().removeAll(LOCATION_VARIABLES);
    try {
      ProcessResult git = ProcessResult.await(command.start(), "", Integer.MAX_VALUE);
      return git.status() == 0 ? Optional.of(git.output()) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}

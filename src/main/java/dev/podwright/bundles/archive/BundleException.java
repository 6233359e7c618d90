package dev.podwright.bundles.archive;

import dev.podwright.base.text.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An archive is not the bundle that it should be, or cannot be written or extracted. */
public final class BundleException extends RuntimeException {
  private final String problem;

  BundleException(String problem) {
    this(problem, null);
  }

  BundleException(String problem, @Nullable Throwable cause) {
    super(problem, cause);
    this.problem = problem;
  }

  /** The message starts with the archive's path. */
  BundleException(Path archive, String problem, Throwable cause) {
    super(Text.printable(archive.toString()) + ": " + problem, cause);
    this.problem = problem;
  }

  /** What is wrong, without the archive's path, which means nothing outside a container. */
  public String problem() {
    return problem;
  }

  static BundleException corrupt(String what) {
    return new BundleException(
        "is not a usable zip archive: " + what + ". Pack it again with `podwright bundle pack`.");
  }

  static BundleException member(String name, String problem) {
    return new BundleException(
        "its member %s %s. Pack it again with `podwright bundle pack`."
            .formatted(Text.quote(name), problem));
  }

  /** Describes an I/O error. Java's own message is often only the file's name. */
  public static String reason(IOException error) {
    return (error instanceof AccessDeniedException
            ? "permission denied: "
            : error instanceof NoSuchFileException ? "no such file or folder: " : "")
        + Text.reason(error);
  }
}

package dev.podwright.bundle.archive;

import dev.podwright.base.text.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** An archive is not the bundle that it should be, or cannot be written or extracted. */
public final class BundleException extends RuntimeException {
  BundleException(String message) {
    super(message);
  }

  BundleException(String message, Throwable cause) {
    super(message, cause);
  }

  static BundleException corrupt(String what) {
    return new BundleException(
        "is not a usable zip archive: " + what + ". Pack it again with `podwright bundle pack`.");
  }

  static BundleException member(String name, String problem) {
    return new BundleException(
        "its member "
            + Text.quote(name)
            + " "
            + problem
            + ". Pack it again with `podwright bundle pack`.");
  }

  /** For a message: a file system's error often says no more than the file's name. */
  public static String reason(IOException error) {
    return (error instanceof AccessDeniedException
            ? "permission denied: "
            : error instanceof NoSuchFileException ? "no such file or folder: " : "")
        + Text.reason(error);
  }
}

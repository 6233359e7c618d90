package dev.podwright.base.text;

import org.jspecify.annotations.Nullable;

/** A command could not do its work, for a reason that its message gives in full. */
public final class FailureException extends RuntimeException {
  public FailureException(String message) {
    super(message);
  }

  public FailureException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

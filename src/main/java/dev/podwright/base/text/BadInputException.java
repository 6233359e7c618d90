package dev.podwright.base.text;

/** A user's mistake. The message says where it is and what to do, and is shown with no trace. */
public final class BadInputException extends RuntimeException {
  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }
}

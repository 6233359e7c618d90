package dev.podwright.base.text;

/** A user's mistake. The message says where it is and what to do, and is shown with no trace. */
public final class BadInputException extends RuntimeException {
  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }

  /** For the value of a flag or an annotation. {@code why} completes a sentence about the value. */
  public static BadInputException ofValue(String name, String value, String why) {
    return new BadInputException(name + ": " + Text.quote(value) + " " + why);
  }

  public static void refuseIf(boolean isMistaken, String message) {
    if (isMistaken) {
      throw new BadInputException(message);
    }
  }
}

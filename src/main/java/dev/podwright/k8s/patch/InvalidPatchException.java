package dev.podwright.k8s.patch;

/** A patch that cannot be applied. The message says why, and what to send instead. */
public final class InvalidPatchException extends RuntimeException {
  /** What is wrong with the patch. */
  public enum Reason {
    MALFORMED,
    DOES_NOT_APPLY,
    TOO_LARGE
  }

  private final Reason reason;

  InvalidPatchException(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}

package dev.podwright.server;

/** Ends a request with an HTTP error status, and a message for the client. */
public final class StatusException extends RuntimeException {
  private final int code;

  public StatusException(int code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  public int code() {
    return code;
  }
}

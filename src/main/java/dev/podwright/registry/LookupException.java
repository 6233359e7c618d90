package dev.podwright.registry;

import dev.podwright.engine.Answer;
import io.netty.handler.proxy.ProxyConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import javax.net.ssl.SSLException;

/**
 * Why a look-up failed. The message completes a sentence whose subject is the registry. It never
 * quotes a response's body, which submitters must not be able to read through a denial.
 */
public final class LookupException extends RuntimeException {
  public enum Kind {
    /** The registry has no such thing. */
    MISSING,
    /** The registry wants other credentials. */
    REFUSED,
    /** Asking again will not help. */
    PERMANENT,
    /** Asking again may help. */
    TRANSIENT,
    /** The whole registry is down or rate-limiting, so requests to it pause for a while. */
    OVERLOADED
  }

  private final Kind kind;
  private final Duration retryAfter;
  private final String remedy;

  private LookupException(Kind kind, String message) {
    this(kind, message, Duration.ZERO, "");
  }

  private LookupException(Kind kind, String message, Duration retryAfter, String remedy) {
    super(message, null, false, false);
    this.kind = kind;
    this.retryAfter = retryAfter;
    this.remedy = remedy;
  }

  /** The same, with what to do about it: see {@link Answer.Failed#remedy()}. */
  public LookupException remedy(String what) {
    return new LookupException(kind, String.valueOf(getMessage()), retryAfter, what);
  }

  /** The same, where it was not the registry that failed, but this source of credentials. */
  public LookupException whileSigningInAt(String service) {
    return new LookupException(
        isTransient() ? Kind.TRANSIENT : Kind.PERMANENT,
        "was not asked, because " + service + " " + getMessage(),
        retryAfter,
        remedy);
  }

  public static LookupException permanent(String message) {
    return new LookupException(Kind.PERMANENT, message);
  }

  /** Podwright itself has no room for the answer at the moment. */
  public static LookupException busy(String message) {
    return new LookupException(Kind.TRANSIENT, message);
  }

  static LookupException overloaded(String message, Duration retryAfter) {
    return new LookupException(Kind.OVERLOADED, message, retryAfter, "");
  }

  /**
   * No connection could be made. The error's message is not used, as it may hold what the peer
   * sent.
   */
  static LookupException unreachable(Throwable error) {
    return overloaded(
        error instanceof SSLException
            ? "failed the TLS handshake; a private authority needs a caFile in Podwright's registry settings"
            : error instanceof UnknownHostException
                ? "has no address in DNS"
                : error instanceof ProxyConnectException
                    ? "could not be reached through the HTTP proxy"
                    : "could not be reached",
        Duration.ZERO);
  }

  /** Anything but a {@code LookupException} came from an open connection. */
  public static LookupException of(Throwable error) {
    return error instanceof LookupException known
        ? known
        : new LookupException(Kind.TRANSIENT, "broke off its answer");
  }

  public static LookupException forStatus(Transport.Response response) {
    int status = response.status();
    String seconds = response.header("Retry-After");
    Duration retryAfter =
        seconds.matches("[0-9]{1,9}") ? Duration.ofSeconds(Long.parseLong(seconds)) : Duration.ZERO;
    return switch (status) {
      case 401, 403 -> new LookupException(Kind.REFUSED, "refused access (HTTP " + status + ")");
      case 407 ->
          permanent("could not be reached, because the HTTP proxy wants a password (HTTP 407)");
      case 404 -> new LookupException(Kind.MISSING, "answered HTTP 404");
      case 429 -> overloaded("is limiting requests (HTTP 429)", retryAfter);
      case 503 -> overloaded("is unavailable (HTTP 503)", retryAfter);
      default ->
          new LookupException(
              status >= 500 || status == 408 ? Kind.TRANSIENT : Kind.PERMANENT,
              "answered HTTP " + status);
    };
  }

  public Kind kind() {
    return kind;
  }

  public Duration retryAfter() {
    return retryAfter;
  }

  public <T> Answer<T> asAnswer(String registry) {
    return kind == Kind.MISSING
        ? new Answer.Missing<>()
        : new Answer.Failed<>(registry + " " + getMessage(), isTransient(), remedy);
  }

  private boolean isTransient() {
    return kind == Kind.TRANSIENT || kind == Kind.OVERLOADED;
  }
}

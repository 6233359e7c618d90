package dev.podwright.proxy;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.k8s.patch.InvalidPatchException;
import dev.podwright.workload.MalformedWorkloadException;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns whatever ended a request into the response that its client gets. */
final class ErrorResponses {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorResponses.class);

  private ErrorResponses() {}

  static BufferedResponse of(Throwable error) {
    Throwable cause =
        error instanceof CompletionException ? requireNonNullElse(error.getCause(), error) : error;
    if (cause instanceof StatusException refusal) {
      return refusal.reply();
    }
    if (cause instanceof BufferedResponse.FailedException answer) {
      return answer.reply;
    }
    if (cause instanceof InvalidPatchException invalid) {
      int code =
          switch (invalid.reason()) {
            case MALFORMED -> 400;
            case TOO_LARGE -> 413;
            case DOES_NOT_APPLY -> 422;
          };
      return new StatusException(code, String.valueOf(invalid.getMessage())).reply();
    }
    // Not "Invalid": for that reason kubectl prints a list of causes in place of the message.
    if (cause instanceof MalformedWorkloadException malformed) {
      return new StatusException(400, malformed.problem().toString()).reply();
    }
    LOG.error("Cannot handle a request", cause);
    return new StatusException(
            500, "Podwright's proxy failed while handling this. Its log has the cause.")
        .reply();
  }
}

package dev.podwright.k8s.client;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import java.util.List;
import java.util.concurrent.CompletionException;

/** The API server refused a request, or could not be asked. */
public final class ApiException extends RuntimeException {
  private final int status;
  private final String words;

  ApiException(int status, String message) {
    super(status == 0 ? message : message + " (HTTP " + status + ")", null, false, false);
    this.status = status;
    this.words = message;
  }

  /** For a caller that needed all of several lists, and was refused these. */
  public static ApiException mayNotList(List<Resource> resources) {
    return new ApiException(
        403,
        "this account may not list "
            + resources.stream().map(Resource::plural).collect(joining(", ")));
  }

  /** The API server's own message, whole and safe to print. */
  public String words() {
    return words.lines().map(Text::printable).collect(joining("\n"));
  }

  /** The HTTP status behind an error, or 0 when it has none. */
  public static int statusOf(Throwable error) {
    Throwable cause = error instanceof CompletionException ? error.getCause() : error;
    return cause instanceof ApiException refusal ? refusal.status : 0;
  }
}

package dev.podwright.webhook;

import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each connection a time for its next request or body, however many bytes it trickles, and
 * bounds their number.
 */
final class ConnectionDeadlines {
  /** An API server opens one for each review that it is waiting for. */
  static final int MAX_OPEN = 1500;

  static final Duration FIRST_REQUEST_WITHIN = Duration.ofSeconds(10);

  /** Above the API server's 90 s, so that it is never this side that closes an idle connection. */
  static final Duration NEXT_REQUEST_WITHIN = Duration.ofMinutes(2);

  static final Duration BODY_WITHIN = Duration.ofSeconds(10);

  /** Without {@code overdue}, the connection is closed. */
  private record Deadline(long nanos, @Nullable Runnable overdue) {
    static Deadline after(Duration time, @Nullable Runnable overdue) {
      return new Deadline(System.nanoTime() + time.toNanos(), overdue);
    }
  }

  private final Map<HttpConnection, Deadline> deadlines = new ConcurrentHashMap<>();

  /** When all places are taken, the connection that is nearest to its deadline makes room. */
  void opened(HttpConnection connection) {
    if (deadlines.size() >= MAX_OPEN) {
      deadlines.entrySet().stream()
          .min(Comparator.comparingLong(entry -> entry.getValue().nanos()))
          .ifPresent(entry -> close(entry.getKey()));
    }
    deadlines.put(connection, Deadline.after(FIRST_REQUEST_WITHIN, null));
    connection.closeHandler(closed -> deadlines.remove(connection));
  }

  /** {@code overdue} runs on any thread. */
  void awaitBody(HttpConnection connection, Runnable overdue) {
    deadlines.replace(connection, Deadline.after(BODY_WITHIN, overdue));
  }

  void awaitRequest(HttpConnection connection) {
    deadlines.replace(connection, Deadline.after(NEXT_REQUEST_WITHIN, null));
  }

  void enforceDeadlines() {
    long now = System.nanoTime();
    deadlines.forEach(
        (connection, deadline) -> {
          Runnable overdue = deadline.overdue();
          if (deadline.nanos() - now >= 0) {
            return;
          }
          if (overdue == null) {
            close(connection);
          } else {
            awaitRequest(connection);
            overdue.run();
          }
        });
  }

  private void close(HttpConnection connection) {
    deadlines.remove(connection);
    connection.close();
  }
}

package dev.podwright.proxy;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Closes connections that have no request under way. Vert.x's own idle timeout would also close a
 * quiet watch. It is used from one event loop.
 */
final class IdleConnections {
  /** Above client-go's 90 s, so that it is the client that closes a connection between requests. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final Vertx vertx;
  private final Map<HttpConnection, Long> timers = new HashMap<>();

  IdleConnections(Vertx vertx) {
    this.vertx = vertx;
  }

  void startTimer(HttpConnection connection) {
    timers.put(
        connection,
        vertx.setTimer(
            TIMEOUT.toMillis(),
            id -> {
              timers.remove(connection);
              connection.close();
            }));
  }

  void stopTimer(HttpConnection connection) {
    Optional.ofNullable(timers.remove(connection)).ifPresent(vertx::cancelTimer);
  }
}

package dev.podwright.server;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.util.Optional;
import java.util.function.Supplier;

/** Serves {@code /healthz}, {@code /readyz} and {@code /metrics} over plain HTTP. */
public final class HealthServer {
  private final Supplier<Optional<String>> whyUnready;
  private final Supplier<String> metrics;

  public HealthServer(Supplier<Optional<String>> whyUnready, Supplier<String> metrics) {
    this.whyUnready = whyUnready;
    this.metrics = metrics;
  }

  /** Port 0 takes a free one. Gives the port that it listens on. */
  public Future<Integer> listen(Vertx vertx, String host, int port) {
    return vertx
        .createHttpServer(new HttpServerOptions().setIdleTimeout(120))
        .requestHandler(this::handle)
        .listen(port, host)
        .map(HttpServer::actualPort);
  }

  private void handle(HttpServerRequest request) {
    switch (requireNonNullElse(request.path(), "")) {
      case "/healthz" -> send(request, 200, "ok\n");
      case "/readyz" ->
          whyUnready
              .get()
              .ifPresentOrElse(
                  why -> send(request, 503, why + "\n"), () -> send(request, 200, "ok\n"));
      case "/metrics" -> send(request, 200, metrics.get());
      default -> send(request, 404, "Try /healthz, /readyz or /metrics.\n");
    }
  }

  private static void send(HttpServerRequest request, int status, String body) {
    request
        .response()
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
        .end(body);
  }
}
